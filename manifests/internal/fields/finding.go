package fields

import (
	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// origin is where an image was found, and why it is taken for one.
type origin struct {
	at piece
	// rule and detail are shown to the user.
	rule, detail string
	certain      bool
	pod          *source.Pod
}

// addFinding records the image that a reference spells, or returns why it spells none.
func (w *walker) addFinding(r *reference, from origin) (*source.Finding, error) {
	spelling := spell(r.pieces)
	image, err := ref.Parse(spelling)
	if err != nil {
		return nil, err
	}
	r.file = w.file
	finding := &source.Finding{
		Ref:      image,
		Spelling: spelling,
		Origin:   w.file.Origin(from.at.line(), from.rule, from.detail),
		Likely:   !from.certain || w.doubtful,
		Place:    r,
		Node:     from.at.node,
		Object:   w.object,
		Pod:      from.pod,
	}
	w.out.Add(finding)
	return finding, nil
}

// addUnlessPlaceholder is addFinding for values that are meant as an image, so that only a placeholder can spoil it.
func (w *walker) addUnlessPlaceholder(r *reference, from origin) {
	if _, err := w.addFinding(r, from); err != nil {
		w.gapPlaceholder(piece{node: from.at.node}, spell(r.pieces))
	}
}

// strictness says what becomes of a declared image that is no valid reference.
type strictness uint8

const (
	lenient strictness = iota // a warning
	strict                    // an error
)

// addDeclared records a value that its place says is an image, whatever it looks like.
func (w *walker) addDeclared(n *yamldoc.Node, from origin, level strictness) {
	if !n.Is(yamldoc.Scalar) || w.done[n] {
		return
	}
	w.done[n] = true
	value := wholeValue(n)
	if value.text == "" {
		return // something else fills it in
	}
	pieces, filled := w.fillParameters(value)
	spelling := spell(pieces)
	if !filled || spelling == injectedImage {
		w.gapPlaceholder(value, value.text)
		return
	}
	from.at = value
	from.certain = true
	_, err := w.addFinding(&reference{pieces: pieces}, from)
	if err == nil {
		return
	}
	switch {
	case isPlaceholder(spelling):
		w.gapPlaceholder(value, value.text)
	case level == strict:
		w.failInvalidImage(n, from.detail, err)
	default:
		w.gapInvalid(value, err)
	}
}

// injectedImage is the value that Istio's injector replaces with an image of its own.
const injectedImage = "auto"

// list records the image that the candidate starts, as the pieces spell it.
func (c *candidate) list(pieces []piece) {
	spelling := spell(pieces)
	// A name of one part before a port is a service's address, unless the key says outright that it is an image.
	if isAddress(spelling) && c.role != imageRole {
		return
	}
	if c.mayBeSecret(spelling) {
		c.noteMayBeSecret(c.piece)
		return
	}
	finding, err := c.addFinding(&reference{pieces: pieces}, c.originOf(pieces))
	switch {
	case err == nil:
		finding.Unconfirmed = finding.Likely && !c.isConfirmed(spelling)
		finding.Prefixed = c.prefixed
		c.guesses[finding] = c.node
	case isPlaceholder(spelling):
		c.gapPlaceholder(c.piece, spelling)
	default:
		c.gapInvalid(c.piece, err)
	}
}

func (c *candidate) originOf(pieces []piece) origin {
	from := origin{at: c.piece, rule: string(c.kind), detail: c.name}
	if c.kind != fieldEntry {
		return from
	}
	// A key such as "image" or "repository" does not say whose it is. The key above it does.
	if c.stem == "" && len(c.parentName()) > 1 {
		from.detail = c.parentName() + "." + c.name
	}
	// Two values and the separator between them make three pieces.
	if len(pieces) > 2 {
		from.rule = "split-fields"
		return from
	}
	from.certain = c.isCertainField(spell(pieces))
	return from
}

// isCertainField reports whether a field that holds a whole image leaves no doubt that it will be pulled.
func (c *candidate) isCertainField(spelling string) bool {
	inObject := c.object != nil && c.nesting == 0
	if !inObject || c.inData() {
		return false
	}
	isImageField := c.name == "image" || c.name == "imageName"
	if !isImageField || c.mapNode.Text("enabled") == "false" {
		return false
	}
	isFullName := hasHost(spelling) && source.HasVersion(spelling)
	return isFullName || c.isContainerImage()
}

// isPartOfAnother reports whether a guess has turned out to be a parameter or a prefix of some other value.
func (w *walker) isPartOfAnother(finding *source.Finding) bool { return w.parts[w.guesses[finding]] }
