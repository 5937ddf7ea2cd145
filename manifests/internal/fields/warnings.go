package fields

// This file has everything that a search tells the user, one function for each cause.

import (
	"fmt"
	"strings"

	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/source"
)

// warn records a warning at a place. Where every image is doubtful, it is only a detail.
func (w *walker) warn(at piece, format string, args ...any) *source.Note {
	level := source.Warning
	if w.doubtful {
		level = source.Detail
	}
	return w.out.Notef(level, "%s: %s", w.file.At(at.line()), fmt.Sprintf(format, args...))
}

func (w *walker) warnPlaceholder(at piece, text string) {
	w.warn(at, "the image %q is a placeholder, so it is not listed", text).
		WithFix("scan the file with its values filled in, or add the image with --image")
}

func (w *walker) warnInvalid(at piece, cause error) {
	w.warn(at, "%s, so it is not listed", cause)
}

func (w *walker) warnNoTag(at piece, name string) {
	w.warn(at, "%s has no tag here, so it is not listed; the chart or operator supplies one", name).
		WithFix("scan the chart itself, set the tag, or add the image with --image")
}

func (w *walker) warnNoRepository(at piece) {
	w.warn(at, "this image has a tag and no repository, so it is not listed; the chart or operator supplies one").
		WithFix("set the repository, or add the image with --image")
}

func (w *walker) warnUnconfirmedWord(at piece, word string) {
	w.warn(at, "%q is not listed, since nothing shows that it is a container image", word).
		WithFix("if it is one, add it with --image")
}

func (w *walker) warnUnconfirmedName(at piece, name string) {
	w.warn(at, "%s looks like an image with no tag, but its key does not say so, and it is not listed", name).
		WithFix("if it is one, add it with --image")
}

func (w *walker) warnOperatorChoosesTag(object *yamldoc.Node, name string, fields []string) {
	w.warn(piece{node: object}, "the operator will pull %s with a tag of its own choosing, so it is not listed", name).
		WithFix("set %s", strings.Join(fields, " or "))
}

func (w *walker) warnStaleOverride(at piece, field, version string) {
	w.warn(at, "%s holds the image at another version than %s", field, version).
		WithFix("if that is not meant, remove %s, then bundle and rewrite again", field)
}

// warnOfProduct gives the warning of a product rule. The format of rules has it end in its fix, after a marker.
func (w *walker) warnOfProduct(object *yamldoc.Node, warning string) {
	message, fix, _ := strings.Cut(strings.TrimSpace(warning), fixMarker)
	w.warn(piece{node: object}, "%s", message).WithFix("%s", fix)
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
