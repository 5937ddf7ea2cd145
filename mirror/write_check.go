package mirror

import (
	"path/filepath"
	"regexp"
	"slices"

	"github.com/airgap-tools/airgap/internal/safefile"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// volumeExtension is what the volumes of a split bundle, and their checksum file, add to its name.
var volumeExtension = regexp.MustCompile(`^\.(\d{3,4}|sha256)$`)

// Check refuses options that would lose a file, give away the signing key or make names collide. Write calls it.
// Call it beforehand as well, so that a mistake shows before slow work such as a scan.
func (o WriteOptions) Check() error {
	if o.LockFile != "" && filepath.Clean(o.LockFile) == filepath.Clean(o.Output) {
		return optionsErrorf("-o and --lock name the same file")
	}
	if err := o.refuseCarriedKey(); err != nil {
		return err
	}
	if err := o.refuseOverwrite(); err != nil {
		return err
	}
	return o.refuseCollisions()
}

func (o WriteOptions) refuseCarriedKey() error {
	for _, file := range o.Files {
		if safefile.Same(file.Source, o.KeyFile) {
			return optionsErrorf("--file %s is the private key of --sign-key, which must not cross", file.Source).
				WithFix("the site needs only the public key, and should get it by another way")
		}
	}
	return nil
}

// refuseOverwrite refuses to write the bundle, one of its volumes or the lock over a file that the run reads.
func (o WriteOptions) refuseOverwrite() error {
	inputs := slices.Concat(o.Inputs, o.Withheld, []string{o.KeyFile})
	for _, file := range o.Files {
		inputs = append(inputs, file.Source)
	}
	// A file is an input once for each image that it names.
	for _, input := range slices.Compact(inputs) {
		if input != "" && o.wouldWrite(input) {
			return optionsErrorf("%s is an input, and would be written over", input).
				WithFix("give the output another name")
		}
	}
	return nil
}

func (o WriteOptions) wouldWrite(path string) bool {
	isOutput := path == o.Output || safefile.Same(path, o.Output)
	if isOutput || safefile.Same(path, o.LockFile) {
		return true
	}
	extension := filepath.Ext(path)
	return volumeExtension.MatchString(extension) && safefile.Same(path, o.Output+extension)
}

func (o WriteOptions) refuseCollisions() error {
	if o.Mapping == nil {
		return nil
	}
	var images []ref.Ref
	for _, need := range o.Needs {
		images = append(images, need.Ref)
	}
	return o.Mapping.Check(images)
}
