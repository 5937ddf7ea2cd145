package mirror

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/airgap-tools/airgap/internal/safefile"
	"github.com/airgap-tools/airgap/mirror/internal/archive"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// setExtension is what the volumes of a split bundle, their checksum file and the working files add to its name.
var setExtension = regexp.MustCompile(`^\.(\d{3,4}|sha256|partial|resume)$`)

// Check refuses options that would lose a file, give away the signing key or make names collide. Write calls it.
// Call it beforehand as well, so that a mistake shows before slow work such as a scan.
func (o WriteOptions) Check() error {
	if safefile.Same(o.LockFile, o.Output) || o.isInSet(o.LockFile) {
		return optionsErrorf("-o and --lock name the same file").WithFix("give the lock a name of its own")
	}
	if o.NoSignatures && len(o.Signers.Rules) > 0 {
		return optionsErrorf("--no-signatures would leave out the signatures that are demanded").
			WithFix("drop it, so that the site can check them too")
	}
	if err := o.refuseCarriedKey(); err != nil {
		return err
	}
	if err := o.refuseOverwrite(); err != nil {
		return optionsError{err}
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

// refuseOverwrite lets the bundle replace only a bundle, and the lock only a lock, and neither one that the run reads.
func (o WriteOptions) refuseOverwrite() error {
	inputs := o.inputFiles()
	outputs := o.bundleFiles(inputs)
	if o.LockFile != "" && o.Locked == nil {
		outputs = append(outputs, safefile.Output{Path: o.LockFile, Flag: "--lock", Kind: "a lock", IsKind: isLock})
	}
	for _, output := range outputs {
		if err := output.Check(inputs); err != nil {
			return err
		}
	}
	return nil
}

func (o WriteOptions) inputFiles() []string {
	inputs := slices.Concat(o.Inputs, o.Withheld, o.Signers.files(), []string{o.KeyFile})
	for _, bundle := range o.Bundles {
		inputs = append(inputs, bundle.Files()...)
	}
	for _, file := range o.Files {
		inputs = append(inputs, file.Source)
	}
	if o.Since != nil {
		inputs = append(inputs, o.Since.files...)
	}
	// A file is an input once for each image that it names.
	return slices.Compact(inputs)
}

// bundleFiles returns the files that the bundle would replace, or hide behind its name, and that need a look.
func (o WriteOptions) bundleFiles(inputs []string) []safefile.Output {
	// A dry run may go to a device, and a real one is refused when the file is opened.
	if info, err := os.Stat(o.Output); err == nil && !info.Mode().IsRegular() {
		return nil
	}
	var files []safefile.Output
	add := func(path, kind string, isKind func(string) bool) {
		files = append(files, safefile.Output{Path: path, Flag: "-o", Kind: kind, IsKind: isKind})
	}
	add(o.Output, "a bundle of its own", isOwnBundle)
	if o.Split > 0 {
		// Only the first volume of a set shows what the set is.
		target := safefile.Target(o.Output)
		add(target+".001", "a bundle's volume", IsBundle)
		add(target+".0001", "a bundle's volume", IsBundle)
	}
	for _, input := range inputs {
		if o.isInSet(input) {
			add(input, "a bundle's volume", IsBundle)
		}
	}
	return files
}

// isInSet reports whether a path is that of a volume, the checksum file or a working file of the output.
func (o WriteOptions) isInSet(path string) bool {
	extension := filepath.Ext(path)
	return setExtension.MatchString(extension) && safefile.Same(path, safefile.Target(o.Output)+extension)
}

// isOwnBundle tells a bundle from a file of another kind, and from one volume of a set.
func isOwnBundle(path string) bool {
	bundle, err := archive.Open(safefile.Target(path))
	if err != nil {
		return IsBundle(path)
	}
	defer bundle.Close()
	return bundle.Volumes() == nil
}

func (o WriteOptions) refuseCollisions() error {
	if o.Mapping == nil {
		return nil
	}
	held, _ := setOf(o.Bundles).Records().Without(o.Exclude...)
	images := held.Refs()
	for _, need := range o.Needs {
		images = append(images, need.Ref)
	}
	for _, chart := range o.Charts {
		if chart.Ref != (ref.Ref{}) {
			images = append(images, chart.Ref)
		}
	}
	return o.Mapping.Check(images)
}
