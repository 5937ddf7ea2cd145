package mirror

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/airgap-tools/airgap/internal/local"
	"github.com/airgap-tools/airgap/internal/safefile"
	"github.com/airgap-tools/airgap/mirror/internal/preload"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// ExtractImagesOptions say which images go into a Docker archive.
type ExtractImagesOptions struct {
	Output string
	// Only are globs over the images' source names. With none, all images are taken.
	Only []string
	// Platform is that of the nodes. It may be zero if no image has more than one.
	Platform record.Platform
	// Mapping, if it is set, gives each image its name in the site's registry too.
	Mapping *ref.Mapping
	DryRun  bool
	// Inputs are the files that this run reads besides the bundles. ExtractImages replaces none of them.
	Inputs []string
}

// ExtractImagesReport says what ExtractImages has written, or would write.
type ExtractImagesReport struct {
	Images []ref.Ref `json:"images"`
	// Skipped are those that were chosen, and that a node of the platform cannot run.
	Skipped []ref.Ref `json:"skipped,omitempty"`
}

// ExtractImages writes images as one file that Docker, containerd, k3s and RKE2 can import. The file gets its name
// only once every blob's digest has been checked.
func ExtractImages(ctx context.Context, bundles []*Bundle, opts ExtractImagesOptions) (*ExtractImagesReport, error) {
	set := setOf(bundles)
	for _, bundle := range bundles {
		opts.Inputs = slices.Concat(opts.Inputs, bundle.Files())
	}
	output := safefile.Output{
		Path: opts.Output, Flag: "--docker-archive", Kind: "an archive of images", IsKind: local.IsArchive,
	}
	if err := errors.Join(set.BadVolumes(), output.Check(opts.Inputs)); err != nil {
		return nil, err
	}
	if err := set.RebuildAll(ctx); err != nil {
		return nil, err
	}
	plan, err := preload.New(ctx, set, preload.Choice{Only: opts.Only, Platform: opts.Platform, Mapping: opts.Mapping})
	if err != nil {
		return nil, err
	}
	if !opts.DryRun {
		err := writeWhole(opts.Output, func(out io.Writer) error { return plan.Write(ctx, out) })
		if err != nil {
			return nil, fmt.Errorf("cannot write %s: %w", opts.Output, err)
		}
	}
	return &ExtractImagesReport{Images: plan.Taken, Skipped: plan.Skipped}, nil
}

// writeWhole makes a file's folder if need be, and removes what a killed run has left of the file.
func writeWhole(path string, fill func(io.Writer) error) error {
	path = safefile.Target(path)
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	root, err := os.OpenRoot(filepath.Dir(path))
	if err != nil {
		return err
	}
	defer root.Close()
	name := filepath.Base(path)
	if err := safefile.RemoveLeftovers(root, []string{name}); err != nil {
		return err
	}
	return safefile.WriteIn(root, name, 0o666, fill)
}
