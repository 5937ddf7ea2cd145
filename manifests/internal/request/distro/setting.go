package distro

// This file points a release's images at the site, by the one setting that its distribution has for that.

import (
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/internal/glob"
	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// Setting is a field that takes the place of the registry in the names of a release's images. It is also the place
// of the images that its config names, since the two must agree.
type Setting struct {
	*Distribution
	Env  *source.Env
	File *source.File
	// Path leads from Map to the field, which may be absent.
	Map  *yamldoc.Node
	Path []string
	// Obstacle, if set, returns why no one value can serve the release's own images, or "".
	Obstacle func(site *ref.Mapping) string

	images map[*source.Finding]Image
}

// Image is one that a config names.
type Image struct {
	File *source.File
	// Follows is set if the setting changes the name, unless that starts with its value.
	Follows bool
	Write   func(to ref.Ref, editor *yamldoc.Editor)
}

// Value returns the field's.
func (s *Setting) Value() string { return strings.TrimSuffix(s.Map.Text(s.Path...), "/") }

// Ask records that the config installs the distribution, and that a rewrite is to set the field.
func (s *Setting) Ask(out *source.Found) {
	out.Ask(Use{Distribution: s.Distribution, At: s.origin(), Repoints: true}.Request())
	out.Settings = append(out.Settings, s)
}

func (s *Setting) origin() record.Origin {
	line := s.Map.Line()
	if field := s.Map.Get(s.Path...); field != nil {
		line = field.Line()
	}
	return s.File.Origin(line, "", "")
}

// Add lists an image of the config's by its full name. The finding has all but that.
func (s *Setting) Add(name string, finding *source.Finding, image Image, out *source.Found) {
	if !SetName(finding, name, out) {
		return
	}
	if s.images == nil {
		s.images = map[*source.Finding]Image{}
	}
	s.images[finding] = image
	if CanEdit(image.File) {
		finding.Place = s
	}
	out.Add(finding)
}

// SetName gives a finding its image. If the name is none, it reports that, and false.
func SetName(finding *source.Finding, name string, out *source.Found) bool {
	image, err := ref.Parse(name)
	switch {
	case err == nil:
		finding.Ref = image
	case isOpen(name):
		out.Gapf(record.GapPlaceholder, finding.Origin, "the image %q is a placeholder, so it is not listed", name).
			WithFix("scan the file with its values filled in; or add the image with --image, and accept this gap")
	default:
		out.Errorf("%s: %w", finding.Origin, err).WithFix("correct the name")
	}
	return err == nil
}

func isOpen(value string) bool { return strings.ContainsAny(value, "${<") }

// CanEdit reports whether a rewrite can add a field to a file. What is rendered changes only in its images.
func CanEdit(file *source.File) bool { return file.Editable() && !file.Outermost().Rendered() }

// Repoint implements source.Place.
func (s *Setting) Repoint(moves []*source.Move, edits *source.Edits) error {
	value, obstacle := s.siteValue(moves)
	if obstacle != "" {
		edits.Gapf(record.GapNotRepointed, s.origin(), "%s is not set, since %s", strings.Join(s.Path, "."), obstacle).
			WithFix("set it by hand; or give the nodes mirror rules, and accept this gap")
	} else if value != s.Value() {
		edits.YAML(s.File).Put(s.Map, value, s.Path...)
	}
	for _, move := range moves {
		image := s.images[move.Finding]
		if obstacle != "" && image.Follows && s.Value() != "" {
			move.To = move.Ref // the old value would be put before the new name
		}
		if !move.Stays() {
			image.Write(move.To, edits.YAML(image.File))
		}
	}
	return nil
}

// siteValue returns the value that the field is to have, or why it can have none.
func (s *Setting) siteValue(moves []*source.Move) (value, obstacle string) {
	site := s.Env.Mapping
	switch {
	case site == nil:
		return "", "the scan was not given the site's registry"
	case !CanEdit(s.File):
		return "", "this config is rendered, or is no input"
	case isOpen(s.Value()):
		return "", "its value is a placeholder"
	}
	value, isPrefix := site.Prefix(Upstream(s.Env, s.Value(), s.home, s.own))
	if !isPrefix {
		return "", "the flat layout has no prefix for a registry"
	}
	for _, finding := range s.Env.SoFar.Findings {
		if s.images[finding].Follows && !strings.HasPrefix(nameAfter(finding, moves), value+"/") {
			return "", s.Name + " would then look for " + finding.Source.String() + " under " + value
		}
	}
	if s.Obstacle != nil {
		return value, s.Obstacle(site)
	}
	return value, ""
}

func nameAfter(finding *source.Finding, moves []*source.Move) string {
	for _, move := range moves {
		if move.Finding == finding {
			return move.To.String()
		}
	}
	return finding.Ref.String()
}

// Upstream returns the prefix under which a release's images are bundled. That is their home, unless a setting's
// current value is some other, and the list has followed it there. own is a glob of images at home.
func Upstream(env *source.Env, current, home, own string) string {
	if current == "" || Knows(env, own) {
		return home
	}
	inSite, _ := env.Mapping.Prefix(current)
	if inSite == current || Knows(env, current+"/*") {
		return current
	}
	return home
}

// Knows reports whether the inputs or the bundles have an image whose repository matches a glob.
func Knows(env *source.Env, pattern string) bool {
	wanted := glob.New(pattern)
	isWanted := func(image ref.Ref) bool { return wanted.Match(image.Repository()) }
	isFound := func(finding *source.Finding) bool { return isWanted(finding.Source) }
	return slices.ContainsFunc(env.SoFar.Findings, isFound) || slices.ContainsFunc(env.Bundles.Refs(), isWanted)
}
