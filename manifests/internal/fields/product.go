package fields

// This file applies product rules to an object.

import (
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/source"
)

// applyProductRules records the images of the rules that match an object, and returns those rules.
func (w *walker) applyProductRules(object *yamldoc.Node) []*rule {
	var matched []*rule
	for _, r := range w.finder.products {
		if r.Match.Matches(object) {
			w.applyProductRule(r, object)
			matched = append(matched, r)
		}
	}
	return matched
}

// Has reports whether one of the rules has a name.
func (rules Rules) Has(name string) bool {
	return slices.ContainsFunc(rules, func(r *rule) bool { return r.Name == name })
}

// Runs reports whether one of the rules is for the containers of a repository.
func (rules Rules) Runs(repository string) bool {
	return slices.ContainsFunc(rules, func(r *rule) bool { return r.Runs.match(repository) })
}

// NameImagesIn reports whether one of the rules finds images in an object.
func (rules Rules) NameImagesIn(object *yamldoc.Node) bool {
	return slices.ContainsFunc(rules, func(r *rule) bool { return len(r.Images) > 0 && r.Match.Matches(object) })
}

// Matches reports whether an object has all the values.
func (m Match) Matches(object *yamldoc.Node) bool {
	for path, patterns := range m {
		if !patterns.match(object.Text(strings.Split(path, ".")...)) {
			return false
		}
	}
	return true
}

func (w *walker) applyProductRule(r *rule, object *yamldoc.Node) {
	for _, image := range r.Images {
		p := productImage{walker: w, imageRule: image, ruleName: r.Name, resource: object}
		p.version = p.findVersion()
		p.record()
	}
	for _, path := range r.Ignore {
		for _, n := range Follow(object, path) {
			w.done[n] = true
		}
	}
}

// productImage is one image of a product rule, in one object.
type productImage struct {
	*walker
	imageRule
	ruleName string
	resource *yamldoc.Node
	// version is nil if none of the rule's tag fields is set.
	version *productVersion
}

// productVersion is a tag or a digest, and what goes between a repository and it.
type productVersion struct {
	separator string
	value     piece
}

// after returns a repository followed by the version.
func (v *productVersion) after(repository piece) []piece {
	return []piece{repository, {text: v.separator}, v.value}
}

func (p productImage) findVersion() *productVersion {
	for _, path := range p.Tag {
		n := p.resource.Get(SplitPath(path)...)
		if !hasText(n) {
			continue
		}
		value := wholeValue(n)
		if validDigest.MatchString(value.text) {
			hex := strings.TrimPrefix(value.text, digestPrefix)
			return &productVersion{separator: "@" + digestPrefix, value: value.last(len(hex))}
		}
		// A tag cannot hold the "+" of a version such as v1.30.4+k3s1.
		value.text = strings.ReplaceAll(value.text, "+", "-")
		value.noDigest = true
		return &productVersion{separator: ":", value: value}
	}
	return nil
}

// record adds the images that the object names at the rule's path or, if there are none, the default.
func (p productImage) record() {
	isNamed := false
	for _, n := range Follow(p.resource, p.fieldPath()) {
		if hasText(n) {
			isNamed = true
			p.recordNamed(n)
			p.done[n] = true
		}
	}
	isLeftToCatalogue := p.version == nil && p.PinnedIn != "" && !p.finder.Users.Has(p.PinnedIn)
	if !isNamed && p.Default != "" && !isLeftToCatalogue {
		p.recordDefault()
	}
}

func (p productImage) recordNamed(n *yamldoc.Node) {
	name := wholeValue(n)
	from := origin{at: name, rule: p.ruleName, detail: p.fieldPath(), certain: true}
	operatorAddsTag := p.AppendTag || p.Repository != ""
	if source.HasVersion(name.text) || !operatorAddsTag {
		p.addDeclared(n, from, lenient)
		if p.isStaleOverride(name.text) {
			p.warnStaleOverride(name, p.fieldPath(), p.version.value.text)
		}
		return
	}
	if p.done[n] {
		return
	}
	if p.version == nil {
		p.gapNoTag(name, name.text)
		return
	}
	p.addUnlessPlaceholder(&reference{pieces: p.version.after(name)}, from)
}

// isStaleOverride recognises what an earlier rewrite leaves once the version has been raised: the default image,
// in a mirror, at another version.
func (p productImage) isStaleOverride(name string) bool {
	if p.version == nil || p.Default == "" {
		return false
	}
	isMirroredDefault := strings.HasSuffix(source.Repository(name), "/"+fillPaths(p.Default, p.resource))
	return isMirroredDefault && !strings.Contains(name, p.version.value.text)
}

func (p productImage) recordDefault() {
	name := fillPaths(p.Default, p.resource)
	if p.version == nil && !source.HasVersion(name) {
		p.gapOperatorChoosesTag(p.resource, name, p.fieldsThatFixTag())
		return
	}
	r := &reference{
		pieces:   []piece{{text: name}},
		override: &overrideField{parent: p.resource, path: SplitPath(p.fieldPath()), takesTag: p.Field != ""},
	}
	from := origin{at: piece{node: p.resource}, rule: p.ruleName, detail: "implied", certain: true}
	if p.version != nil {
		r.pieces = p.version.after(piece{text: source.Repository(name)})
		from.at = p.version.value
	}
	p.addUnlessPlaceholder(r, from)
}

// fieldsThatFixTag returns what to suggest to the user: the last tag field, which is the usual one, and the image's.
func (p productImage) fieldsThatFixTag() []string {
	if len(p.Tag) == 0 {
		return []string{p.fieldPath()}
	}
	return []string{p.Tag[len(p.Tag)-1], p.fieldPath()}
}

// reportProductGaps reports the gaps of the rules that matched an object. They depend on what was found in it.
func (w *walker) reportProductGaps(rules []*rule, object *yamldoc.Node, findings []*source.Finding) {
	isObject := w.object != nil && w.object.Node == object
	if !isObject || w.nesting > 0 {
		return
	}
	for _, r := range rules {
		if r.Warn != "" {
			w.reportProductGap(r, findings)
		}
	}
}

func (w *walker) reportProductGap(r *rule, findings []*source.Finding) {
	object := w.object.Node
	tag := ""
	if r.Runs != nil {
		container := w.findContainer(findings, r.Runs)
		if container == nil {
			return
		}
		tag = container.Ref.Tag
	}
	if r.Lacks != "" && mentions(object, r.Lacks) {
		return
	}
	fill := func(text string) string { return strings.ReplaceAll(fillPaths(text, object), "{tag}", tag) }
	w.gapOfProduct(object, r, fill)
}

// findContainer returns the first image of the current object's own containers whose repository matches, or nil.
func (w *walker) findContainer(findings []*source.Finding, repositories globs) *source.Finding {
	for _, finding := range findings {
		isOwnContainer := finding.Object == w.object && finding.Pod != nil
		if isOwnContainer && repositories.match(finding.Ref.Repository()) {
			return finding
		}
	}
	return nil
}
