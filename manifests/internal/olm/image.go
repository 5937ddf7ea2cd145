package olm

import (
	"archive/tar"
	"context"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"

	v1 "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/layer"
	"github.com/airgap-tools/airgap/internal/oci"
	"github.com/airgap-tools/airgap/mirror/record"
)

const (
	cacheFlag     = "--cache-dir"
	integrityFlag = "--cache-enforce-integrity"
	// usualCache is where `opm generate dockerfile` has the cache built, also for an image with no command.
	usualCache = "/tmp/cache"
)

// image is what must be known of a catalog's image to build another on it.
type image struct {
	config  v1.ImageConfig
	folder  string // of the catalog's files
	cache   string
	folders layer.Folders // those above the two
}

// readImage returns the manifest of one platform. Each has the same files, over its own opm.
func readImage(ctx context.Context, repository oci.Repository, root *oci.Manifest) (*oci.Manifest, image, error) {
	manifest, err := onePlatform(ctx, repository, root)
	if err != nil {
		return nil, image{}, err
	}
	raw, err := oci.ReadConfig(ctx, repository, *manifest.Config)
	if err != nil {
		return nil, image{}, err
	}
	var config v1.Image
	if err := json.Unmarshal(raw, &config); err != nil {
		return nil, image{}, fmt.Errorf("its config is not valid: %w", err)
	}
	labels := config.Config.Labels
	if labels[record.CatalogLabel] == "" {
		return nil, image{}, notFileBased(labels)
	}
	return manifest, newImage(config.Config), nil
}

func newImage(config v1.ImageConfig) image {
	_, inEntrypoint := withoutCache(config.Entrypoint)
	_, inCommand := withoutCache(config.Cmd)
	caches := slices.Concat(inCommand, inEntrypoint, []string{usualCache})
	return image{
		config: config,
		folder: layer.Path(config.Labels[record.CatalogLabel]),
		cache:  layer.Path(caches[0]),
		// opm needs to write there, whether or not a layer has an entry for it.
		folders: layer.Folders{"/tmp": {Mode: 0o1777}},
	}
}

func notFileBased(labels map[string]string) error {
	if labels[record.SQLiteCatalogLabel] != "" {
		return hint.Errorf("it has the SQLite form that catalogs had before OpenShift 4.11").
			WithFix("turn it into a file-based catalog with 'opm migrate'")
	}
	return hint.Errorf("it is no catalog, since it lacks the label %s", record.CatalogLabel).
		WithFix("check its name")
}

// onePlatform takes the first that the repository has in full, since a site may have only its own.
func onePlatform(ctx context.Context, repository oci.Repository, root *oci.Manifest) (*oci.Manifest, error) {
	if root.Runnable() {
		return root, nil
	}
	failure := notFileBased(nil)
	for _, child := range root.Children {
		if oci.PlatformOf(child).OS != "linux" {
			continue
		}
		manifest, err := repository.Manifest(ctx, child.Digest.String())
		if err == nil && manifest.Runnable() {
			_, err = oci.ReadConfig(ctx, repository, *manifest.Config)
			if err == nil {
				return manifest, nil
			}
		}
		if err != nil {
			failure = err
		}
	}
	return nil, failure
}

// noteFolder keeps the header of a folder that the new layers will pass through.
func (i image) noteFolder(header *tar.Header) {
	if isBelow(i.folder, header.Name) || isBelow(i.cache, header.Name) {
		i.folders[header.Name] = header
	}
}

func isBelow(name, folder string) bool {
	return name != folder && strings.HasPrefix(name, strings.TrimSuffix(folder, "/")+"/")
}

// withoutCache returns a command without opm's flags for a cache, and the folders that they name.
func withoutCache(command []string) (rest, caches []string) {
	for i := 0; i < len(command); i++ {
		flag, value, hasValue := strings.Cut(command[i], "=")
		switch {
		case flag == cacheFlag && hasValue:
			caches = append(caches, value)
		case flag == cacheFlag && i+1 < len(command):
			i++
			caches = append(caches, command[i])
		case flag != integrityFlag:
			rest = append(rest, command[i])
		}
	}
	return rest, caches
}

// Folder returns where the image has the catalog's files.
func (c *Catalog) Folder() string { return c.image.folder }

// Serves reports whether the image has a command. One that has only the files needs OLM's own opm.
func (c *Catalog) Serves() bool { return len(c.image.config.Entrypoint)+len(c.image.config.Cmd) > 0 }

// recipe replaces the catalog's files. The cache is that of the whole catalog, and opm would refuse to start with it.
// With none, it builds one as it starts.
func (i image) recipe(files map[string][]byte) (record.Recipe, error) {
	if i.folder == "/" {
		return record.Recipe{}, hint.Errorf("its files are at the top of the image, where they cannot be replaced").
			WithFix("build it with its files in a folder, or take all of it with 'full: true' and no packages")
	}
	inFolder := map[string][]byte{}
	for name, content := range files {
		inFolder[path.Join(i.folder, name)] = content
	}
	removal, err := layer.Removing([]string{i.folder, i.cache}, i.folders)
	if err != nil {
		return record.Recipe{}, err
	}
	addition, err := layer.Adding(inFolder, i.folders)
	recipe := record.Recipe{Layers: [][]byte{removal, addition}}
	recipe.Entrypoint, _ = withoutCache(i.config.Entrypoint)
	recipe.Command, _ = withoutCache(i.config.Cmd)
	return recipe, err
}
