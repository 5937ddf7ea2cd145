// Package saved lists the images in the archives of "docker save" and "podman save", and in OCI layouts.
package saved

import (
	"context"
	"regexp"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/local"
	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/record"
)

// volumeName matches the volumes and the unfinished files of a bundle, which may start with a blob by chance.
var volumeName = regexp.MustCompile(`\.(?:\d{3,}|partial)$`)

// Format takes archives and layouts.
func Format() source.Format {
	return source.Format{File: readFile, Folder: readFolder}
}

func readFile(file *source.File, out *source.Found) bool {
	// An archive beats a registry, so only one that the user has given counts.
	isUsers := file.Path != source.Stdin && file.DecodedFrom == nil && !file.Outside
	if !file.Binary || !isUsers || volumeName.MatchString(file.Path) || !local.IsArchive(file.Path) {
		return false
	}
	out.Ask(request{file.Input})
	return true
}

func readFolder(folder source.Input, out *source.Found) bool {
	if folder.Outside || !local.IsLayout(folder.Path) {
		return false
	}
	out.Ask(request{folder})
	return true
}

// request reads one archive, which may take long.
type request struct{ source.Input }

func (r request) Key() string { return "archive " + source.Identity(r.Path) }

func (r request) Stage() source.Stage { return source.Builds }

func (r request) Resolve(ctx context.Context, env *source.Env, out *source.Found) error {
	if env.Rereading {
		return nil
	}
	archive, err := local.Open(ctx, r.Path)
	if err != nil {
		r.reportUnreadable(err, out)
		return ctx.Err()
	}
	defer archive.Close()
	r.list(archive, out)
	return nil
}

func (r request) reportUnreadable(err error, out *source.Found) {
	if r.Given {
		out.Fail(err)
		return
	}
	out.Gapf(record.GapUnreadFile, r.Whole(), "%v", err).WithFix("%s, or leave it out with --skip", hint.Fix(err))
}

func (r request) list(archive *local.Archive, out *source.Found) {
	origin := r.Whole()
	origin.Rule = "archive"
	names := archive.Names()
	for _, name := range names {
		out.Add(&source.Finding{Ref: name, Origin: origin, Archive: r.Path})
		if platforms := archive.Partial[name]; platforms != nil {
			out.Notef(source.Explanation, "%s has %s only for %s, so its digest is not its source's",
				r.Label(), name, record.JoinPlatforms(platforms))
		}
	}
	if !r.Given && len(names) > 0 {
		out.Notef(source.Explanation, "the images in %s are taken from there, and not from a registry", r.Label())
	}
	for _, image := range archive.Unnamed {
		out.Gapf(record.GapIncompleteName, r.Whole(), "the image %q has no full name here, and is not listed", image).
			WithFix("save it under its name, as 'docker save HOST/PATH:TAG' does, " +
				"or copy it with skopeo to oci-archive:FILE:HOST/PATH:TAG")
	}
}
