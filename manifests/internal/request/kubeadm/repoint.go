package kubeadm

import (
	"cmp"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// place is a ClusterConfiguration as something to rewrite.
type place struct {
	config
	mapping *ref.Mapping
	images  []image
	pin     string // the version to write in place of a label, which kubeadm would look up online
}

// image is a component with its finding.
type image struct {
	component
	finding *source.Finding
	// staysFlat is set for CoreDNS at its old path, under a kubeadm whose default is the nested one.
	staysFlat bool
}

func (p *place) add(finding *source.Finding, c component, nestsDNS bool) {
	finding.Place = p
	staysFlat := nestsDNS && finding.Ref.Repository() == flatDNS
	p.images = append(p.images, image{component: c, finding: finding, staysFlat: staysFlat})
}

func (p *place) imageOf(move *source.Move) image {
	i := slices.IndexFunc(p.images, func(candidate image) bool { return candidate.finding == move.Finding })
	return p.images[i]
}

// Repoint implements source.Place.
func (p *place) Repoint(moves []*source.Move, edits *source.Edits) error {
	editor := edits.YAML(p.file)
	if p.pin != "" {
		editor.Put(p.node, p.pin, "kubernetesVersion")
	}
	moves = append(moves, p.excludedMoves(moves)...)
	anyMoves := false
	for _, move := range moves {
		move.To.Digest = move.Ref.Digest // kubeadm has no field for most of these
		anyMoves = anyMoves || !move.Stays()
	}
	prefixes, err := p.prefixes(moves)
	if err != nil {
		return err
	}
	if anyMoves {
		p.setPrefixes(editor, prefixes, p.keepsFlatDNS(moves))
	}
	return nil
}

// excludedMoves gives the excluded images their usual names in the site, since they go along with the others.
func (p *place) excludedMoves(moves []*source.Move) []*source.Move {
	if p.mapping == nil {
		return nil
	}
	var excluded []*source.Move
	for _, image := range p.images {
		planned := slices.ContainsFunc(moves, func(move *source.Move) bool { return move.Finding == image.finding })
		if planned || image.field == mainField {
			continue
		}
		if to, err := p.mapping.Target(image.finding.Source); err == nil {
			excluded = append(excluded, &source.Move{Finding: image.finding, To: to})
		}
	}
	return excluded
}

// prefixes returns the value that each field must have for the moves.
func (p *place) prefixes(moves []*source.Move) (map[field]string, error) {
	prefixes := map[field]string{}
	for _, move := range moves {
		image := p.imageOf(move)
		prefix, possible := image.prefixFor(move)
		earlier, taken := prefixes[image.field]
		if !possible || taken && earlier != prefix {
			return nil, hint.Errorf(
				"%s: kubeadm cannot be told to pull %s as %s, since it appends fixed names to one imageRepository",
				p.origin(""), move.Ref, move.To.Repository()).
				WithFix("use --layout host or path, and --map only whole prefixes")
		}
		prefixes[image.field] = prefix
	}
	return prefixes, nil
}

func (i image) prefixFor(move *source.Move) (prefix string, possible bool) {
	if move.Stays() {
		return i.prefix, true
	}
	return strings.CutSuffix(move.To.Repository(), "/"+i.movedPath)
}

func (p *place) keepsFlatDNS(moves []*source.Move) bool {
	return slices.ContainsFunc(moves, func(move *source.Move) bool { return p.imageOf(move).staysFlat })
}

// setPrefixes writes imageRepository, and the other fields where they must differ from it.
func (p *place) setPrefixes(editor *yamldoc.Editor, prefixes map[field]string, keepsFlatDNS bool) {
	main, hasMain := prefixes[mainField]
	if hasMain {
		editor.Put(p.node, main, mainField.path()...)
	}
	for _, f := range []field{etcdField, dnsField} {
		prefix, wanted := prefixes[f]
		differs := prefix != cmp.Or(p.prefix(f), main)
		// Written out, the field shows a later scan that the flat path is meant.
		marksFlatPath := f == dnsField && keepsFlatDNS
		if wanted && (differs || marksFlatPath) {
			editor.Put(p.node, prefix, f.path()...)
		}
	}
}
