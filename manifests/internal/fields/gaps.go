package fields

// This file has everything that a search tells the user, one function for each cause.

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// gap records a gap at a place. Where every image is doubtful, it is only a detail.
func (w *walker) gap(code record.GapCode, at piece, format string, args ...any) *source.Gap {
	if w.doubtful {
		w.out.Notef(source.Detail, "%s: %s", w.file.At(at.line()), fmt.Sprintf(format, args...))
		return &source.Gap{}
	}
	gap := w.out.Gapf(code, w.file.Origin(at.line(), "", ""), format, args...)
	gap.Node = at.node
	return gap
}

// repositoryOf returns the repository that a runtime would take a name for, as the image that closes a gap.
func repositoryOf(name string) []string {
	image, err := ref.Parse(name)
	if err != nil {
		return nil
	}
	return []string{image.Repository()}
}

func (w *walker) gapPlaceholder(at piece, text string) {
	gap := w.gap(record.GapPlaceholder, at, "the image %q is a placeholder, so it is not listed", text).
		WithFix("scan the file with its values filled in; or add the image with --image, and accept this gap")
	// zarf's own registry has the images that its package lists, without their hosts.
	if path, isZarfs := strings.CutPrefix(text, "###ZARF_REGISTRY###/"); isZarfs {
		gap.Unless("*/" + path)
	}
}

func (w *walker) gapInvalid(at piece, cause error) {
	w.gap(record.GapIncompleteName, at, "%s, so it is not listed", cause).WithFix("if it is an image, correct its name")
}

func (w *walker) gapNoTag(at piece, name string) {
	w.gap(record.GapIncompleteName, at,
		"%s has no tag here, so it is not listed; the chart or operator supplies one", name).
		WithFix("scan the chart itself, set the tag, or add the image with --image").
		Unless(repositoryOf(name)...)
}

func (w *walker) gapNoRepository(at piece) {
	w.gap(record.GapIncompleteName, at,
		"this image has a tag and no repository, so it is not listed; the chart or operator supplies one").
		WithFix("set the repository, or give this file to its chart with --values")
}

func (w *walker) gapEndOfName(at piece, word string) {
	w.gap(record.GapIncompleteName, at, "the image %q has no repository, so it is not listed", word).
		WithFix("set its repository and its version, or add the image with --image").
		Unless("*/" + word)
}

func (w *walker) gapStartOfName(at piece, prefix string) {
	w.gap(record.GapIncompleteName, at,
		"%s is only the start of some images' names, so they are not listed; the program adds the rest", prefix).
		WithFix("add those images with --image, and accept this gap")
}

func (w *walker) gapUnconfirmedWord(at piece, word string) {
	w.gap(record.GapIncompleteName, at, "%q is not listed, since nothing shows that it is a container image", word).
		WithFix("if it is one, add it with --image").
		Unless(repositoryOf(word)...)
}

func (w *walker) gapUnconfirmedName(at piece, name string) {
	w.gap(record.GapIncompleteName, at,
		"%s looks like an image with no tag, but its key does not say so, and it is not listed", name).
		WithFix("if it is one, add it with --image").
		Unless(repositoryOf(name)...)
}

func (w *walker) gapOperatorChoosesTag(object *yamldoc.Node, name string, fields []string) {
	w.gap(record.GapOperatorImages, piece{node: object},
		"the operator will pull %s with a tag of its own choosing, so it is not listed", name).
		WithFix("set %s", strings.Join(fields, " or "))
}

// gapOfProduct reports the warning of a product rule. The format of rules has it end in its fix, after a marker.
func (w *walker) gapOfProduct(object *yamldoc.Node, r *rule, fill func(string) string) {
	message, fix, _ := strings.Cut(strings.TrimSpace(fill(r.Warn)), fixMarker)
	var closedBy []string
	for _, image := range r.Unless {
		closedBy = append(closedBy, fill(image))
	}
	w.gap(cmp.Or(r.Code, record.GapOperatorImages), piece{node: object}, "%s", message).
		WithFix("%s", cmp.Or(fix, "add the images with --image, and accept this gap")).
		Unless(closedBy...)
}

func (w *walker) noteMayBeSecret(at piece) {
	w.out.Notef(source.Detail, "%s: a value that looks like an image may be a secret, so it is not listed",
		w.file.At(at.line()))
}

func (w *walker) warnStaleOverride(at piece, field, version string) {
	w.out.Notef(source.Warning, "%s: %s holds the image at another version than %s",
		w.file.At(at.line()), field, version).
		WithFix("if that is not meant, remove %s, then bundle and rewrite again", field)
}

func (w *walker) failInvalidImage(image *yamldoc.Node, detail string, cause error) {
	w.out.Errorf("%s: %w", w.file.Origin(image.Line(), "", detail), cause).WithFix("correct the name")
}

func (w *walker) failImageIsList(image *yamldoc.Node) {
	w.out.Errorf("%s: the image is a list", w.file.At(image.Line())).WithFix("give one reference")
}

func (w *walker) failContainerIsText(container *yamldoc.Node) {
	w.out.Errorf("%s: this container is text, not a map", w.file.At(container.Line())).
		WithFix(`put an ordinary space after "image:"`)
}

func (w *walker) failNestedTooDeep(at piece) {
	w.out.Errorf("%s: documents are nested in strings deeper than the limit of %d", w.file.At(at.line()), maxNesting).
		WithFix("keep the inner one in a file of its own")
}

func (w *walker) failNestedBeyondLimit(at piece, cause error) {
	w.out.Errorf("%s: in the document that starts here, %w", w.file.At(at.line()), cause).WithFix("simplify it")
}
