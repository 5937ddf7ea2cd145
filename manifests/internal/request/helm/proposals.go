package helm

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// maxGuesses bounds the proposals for one image that no value speaks for, of which a large chart has hundreds.
const maxGuesses = 30

// proposals collects the settings that may give one image another repository.
type proposals struct {
	spelling string // the reference as it is rendered
	from     string // its repository, as it is rendered
	target   ref.Ref
	inText   *regexp.Regexp // finds from within a longer text

	// The kinds of proposal, likeliest first.
	names    []setting // for a value that is the repository
	prefixes []setting // for one that the repository starts with
	texts    []setting // for one that has the reference in it
	absent   []setting // for a key that the values lack
	blanks   []setting // for a value that is empty, or holds only the end of the name
}

func (s *solver) repositoryProposals(finding *source.Finding, target ref.Ref) []setting {
	if finding.Ref.Repository() == target.Repository() {
		return nil
	}
	from := source.Repository(finding.Spelling)
	p := &proposals{
		spelling: finding.Spelling,
		from:     from,
		target:   target,
		inText:   regexp.MustCompile(`(^|[^\w./:-]|://)` + regexp.QuoteMeta(from) + `($|[^\w./-])`),
	}
	for _, l := range s.ranked(from) {
		p.addBesideVersion(l)
		if l.value == "" {
			p.addForBlank(l)
		} else {
			p.addForValue(l)
		}
	}
	return slices.Concat(p.names, p.prefixes, p.texts, likeliest(slices.Concat(p.absent, p.blanks)))
}

func likeliest(guesses []setting) []setting { return guesses[:min(len(guesses), maxGuesses)] }

// moved returns a reference as written, in the target repository.
func (p *proposals) moved(spelling string) string {
	return p.target.Repository() + spelling[source.RepositoryEnd(spelling):]
}

// addBesideVersion knows that beside the version from which an operator derives an image, the override is
// often only commented out.
func (p *proposals) addBesideVersion(l leaf) {
	isItsVersion := l.key() == "version" && l.value == p.target.Tag
	_, hasImage := l.siblings["image"]
	if isItsVersion && l.siblings != nil && !hasImage {
		parent := l.path[:len(l.path)-1]
		p.absent = append(p.absent, setting{parent.then("image"), p.moved(p.spelling)})
	}
}

func (p *proposals) addForBlank(l leaf) {
	if l.hasRegistryKey() {
		for _, prefix := range p.possibleRegistries() {
			p.blanks = append(p.blanks, l.set(prefix))
		}
	} else if l.hasImageKey() {
		p.blanks = append(p.blanks, l.set(p.target.Repository()), l.set(p.moved(p.spelling)))
	}
}

// possibleRegistries returns each start of the target that the chart could join to an end of the present name.
func (p *proposals) possibleRegistries() []string {
	var prefixes []string
	parts := strings.Split(p.from, "/")
	for i := range parts {
		end := "/" + strings.Join(parts[i:], "/")
		if prefix, ok := strings.CutSuffix(p.target.Repository(), end); ok {
			prefixes = append(prefixes, prefix)
		}
	}
	return prefixes
}

func (p *proposals) addForValue(l leaf) {
	asPrefix := strings.TrimSuffix(l.value, "/")
	switch {
	case source.Repository(l.value) == p.from:
		// A word such as "nginx" may be the image's name, and also a label or a user.
		if strings.ContainsAny(l.value, "/:") || l.isAboutImage() {
			p.names = append(p.names, l.set(p.moved(l.value)))
		}
	case strings.HasPrefix(p.from, asPrefix+"/"):
		p.prefixes = append(p.prefixes, p.forPrefix(l, strings.TrimPrefix(p.from, asPrefix)))
	case strings.HasSuffix(p.from, "/"+l.value) && l.hasImageKey():
		p.blanks = append(p.blanks, l.set(p.target.Repository()))
	case strings.Contains(l.value, p.spelling) && p.inText.MatchString(l.value):
		p.texts = append(p.texts, l.set(p.inText.ReplaceAllString(l.value, "${1}"+p.target.Repository()+"${2}")))
	}
}

// forPrefix moves a value such as image.registry, which rest follows.
func (p *proposals) forPrefix(l leaf, rest string) setting {
	prefix, ok := strings.CutSuffix(p.target.Repository(), rest)
	if !ok {
		prefix = path.Dir(p.target.Repository()) // the repairs then change what follows
	}
	if strings.HasSuffix(l.value, "/") {
		prefix += "/"
	}
	return l.set(prefix)
}

// repairs mends the names that a shared registry has made wrong, by changing the value that follows it:
// under R/docker.io, "nginx" must become "library/nginx".
func (s *solver) repairs(findings []*source.Finding) []setting {
	var repairs []setting
	for i, finding := range findings {
		if !s.counts(i) {
			continue
		}
		move := s.moveFor(i, finding.Ref)
		if !isWrong(finding.Ref, move) {
			continue
		}
		if repair, ok := s.repair(finding.Ref.Repository(), move.To.Repository()); ok {
			repairs = append(repairs, repair)
		}
	}
	return repairs
}

// repair looks for the value that the wrong repository ends in, and gives it the end of the right one.
func (s *solver) repair(wrong, right string) (setting, bool) {
	for _, l := range s.ranked(wrong) {
		name := source.Repository(l.value)
		registry, endsInName := strings.CutSuffix(wrong, "/"+name)
		rightName, sharesRegistry := strings.CutPrefix(right, registry+"/")
		if endsInName && sharesRegistry && l.isAboutImage() {
			return l.set(rightName + strings.TrimPrefix(l.value, name)), true
		}
	}
	return setting{}, false
}

// digestProposals returns the settings that may pin a finding, once its repository has moved.
func (s *solver) digestProposals(finding *source.Finding, target ref.Ref) []setting {
	name := finding.Ref
	if name.Repository() != target.Repository() || name.Digest == target.Digest {
		return nil
	}
	var settings []setting
	for _, l := range s.ranked(name.Repository()) {
		if value, ok := pinned(l, finding, target); ok {
			settings = append(settings, l.set(value))
		}
	}
	return likeliest(settings)
}

// pinned returns the value that would pin a finding, if the leaf is of a kind that can.
func pinned(l leaf, finding *source.Finding, target ref.Ref) (string, bool) {
	name := finding.Ref
	isBlank := l.value == ""
	switch {
	case name.Digest != "" && strings.Contains(l.value, name.Digest):
		return strings.ReplaceAll(l.value, name.Digest, target.Digest), true
	case l.value == finding.Spelling:
		return target.String(), true
	case isBlank && strings.HasSuffix(l.key(), "digest"):
		return target.Digest, true
	case isBlank && l.key() == "sha":
		return strings.TrimPrefix(target.Digest, "sha256:"), true
	case strings.HasSuffix(l.key(), "tag") && (isBlank || l.value == name.Tag):
		return name.Tag + "@" + target.Digest, true
	}
	return "", false
}
