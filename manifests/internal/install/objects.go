package install

// This file finds the objects that an installer refers to, among those of every cluster that the inputs hold.

import (
	"cmp"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/source"
)

// ErrAbsent is matched by the error for an object that no input defines.
var ErrAbsent = errors.New("is not among the inputs")

// Reference names an object. With no Namespace, it is in the installer's.
type Reference struct{ Kind, Namespace, Name string }

func (r Reference) String() string { return "the " + r.Kind + " " + r.Name }

// Find returns the object that a reference means. Where several have its name, as in a repository of several
// clusters, that is the one nearest to the installer. Only one goroutine may call it.
func Find(env *source.Env, from *source.Installer, wanted Reference) (*source.Object, error) {
	var nearest []*source.Object
	var best []int
	for _, object := range env.SoFar.ObjectsNamed(wanted.Name) {
		if !wanted.matches(object, from) || inOtherCluster(object.File, from) {
			continue
		}
		switch rank := nearness(object, from); slices.Compare(rank, best) {
		case 1:
			best = rank
			nearest = []*source.Object{object}
		case 0:
			nearest = append(nearest, object)
		}
	}
	if len(nearest) == 0 {
		return nil, hint.Errorf("%s %w", wanted, ErrAbsent).WithFix("name the file that defines it as an input")
	}
	for _, other := range nearest[1:] {
		if !haveSameContent(nearest[0].Node, other.Node) {
			return nil, hint.Errorf("%s is defined in two ways, in %s and in %s",
				wanted, nearest[0].File.Label(), other.File.Label()).
				WithFix("name only one cluster's folder as the input")
		}
	}
	return nearest[0], nil
}

// matches lets an object with no namespace stand in any, since that is often set only when it is applied.
func (r Reference) matches(object *source.Object, from *source.Installer) bool {
	namespace := cmp.Or(r.Namespace, from.Namespace)
	return object.Kind == r.Kind && (object.Namespace == namespace || object.Namespace == "" || namespace == "")
}

// inOtherCluster goes by the outermost installers. One cluster cannot have two of the same name.
func inOtherCluster(file *source.File, from *source.Installer) bool {
	theirs := file.Installers()
	ours := append(from.File.Installers(), from)
	if len(theirs) == 0 || theirs[0].File.Path == ours[0].File.Path {
		return false
	}
	return theirs[0].Is(ours[0])
}

// nearness ranks an object for an installer. Each number outweighs those after it.
func nearness(object *source.Object, from *source.Installer) []int {
	theirs := object.File.Installers()
	ours := append(from.File.Installers(), from)
	outermost := object.File
	if len(theirs) > 0 {
		outermost = theirs[0].File
	}
	return []int{
		oneIf(!object.File.Encrypted()), // a decrypted copy is given to stand in for the original
		sharedStart(theirs, ours),
		oneIf(object.File.Owner != nil && object.File.Owner == from.File.Owner),
		sharedStart(folders(outermost), folders(ours[0].File)),
		oneIf(len(theirs) > 0),
		oneIf(object.Namespace != ""),
		oneIf(object.File == from.File),
	}
}

func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

func folders(file *source.File) []string {
	absolute, _ := filepath.Abs(file.Path)
	return strings.Split(filepath.Dir(absolute), string(filepath.Separator))
}

func sharedStart[T comparable](a, b []T) int {
	shared := 0
	for shared < min(len(a), len(b)) && a[shared] == b[shared] {
		shared++
	}
	return shared
}

func haveSameContent(a, b *yamldoc.Node) bool {
	isContent := func(d yamldoc.Difference) bool { return d.Path[0] != "metadata" }
	return !slices.ContainsFunc(slices.Concat(yamldoc.Differences(a, b), yamldoc.Differences(b, a)), isContent)
}

// IsApplied reports whether Find's answer is final: the object is there, and an installer applies it or it lies beside
// the one that asks. Any other may yet be replaced by what a build makes of it.
func IsApplied(env *source.Env, from *source.Installer, wanted Reference) bool {
	object, err := Find(env, from, wanted)
	if err != nil {
		return false
	}
	return object.File.InstalledBy != nil || filepath.Dir(object.File.Path) == filepath.Dir(from.File.Path)
}

// WaitsForBuilds is for a source.Waiter. It reports whether builds are waiting that wait for nothing themselves.
// What they make may be, or may replace, an object that the installer needs, or the installer itself.
func WaitsForBuilds(waiting []source.Request) bool {
	return slices.ContainsFunc(waiting, func(request source.Request) bool {
		_, waits := request.(source.Waiter)
		return !waits
	})
}
