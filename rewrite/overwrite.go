package rewrite

// This file refuses the changes that would lose what somebody wrote.

import (
	"bytes"
	"errors"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/safefile"
	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests"
)

// imageValue matches the paths of the chart values that a rewrite may have set.
var imageValue = regexp.MustCompile(`(?i)image|img|repo|registry|hub|prefix|tag$|digest$|sha(256)?$`)

// checkLosesNothing is for the changes that Changes has made of the files, in the same order.
func checkLosesNothing(files []manifests.File, changes []Change, output Output, alsoRead []string) error {
	var read safefile.Set[string]
	for _, file := range files {
		if !file.Generated {
			read.Add(file.Path, file.Path)
		}
	}
	for _, path := range alsoRead {
		read.Add(path, path)
	}
	var errs []error
	for i, change := range changes {
		switch {
		case len(change.Old) == 0 || !change.changesContent():
		case files[i].Generated:
			errs = append(errs, checkValuesAreOurs(change))
		case output.Folder != "":
			errs = append(errs, checkCopy(change, &read))
		}
	}
	return errors.Join(errs...)
}

// checkCopy lets a rewritten copy replace only a file of its own kind, such as an earlier copy.
func checkCopy(change Change, read *safefile.Set[string]) error {
	if err := checkNotRead(change, read, "give -o another folder, or use --in-place"); err != nil {
		return err
	}
	old := readable(change.Old)
	if sharesLine(old, readable(change.New)) || slices.ContainsFunc(strings.FieldsFunc(old, endsWord), isImageName) {
		return nil
	}
	return hint.Errorf("%s is another kind of file than the rewritten copy, and would be written over", change.Path).
		WithFix("give -o another folder, or remove that file")
}

func endsWord(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(`"'=,`, r) }

// sharesLine reports whether two texts have a line with some word in common.
func sharesLine(first, second string) bool {
	lines := map[string]bool{}
	for line := range strings.Lines(first) {
		lines[strings.TrimSpace(line)] = strings.ContainsFunc(line, unicode.IsLetter)
	}
	for line := range strings.Lines(second) {
		if lines[strings.TrimSpace(line)] {
			return true
		}
	}
	return false
}

func checkNotRead(change Change, read *safefile.Set[string], fix string) error {
	if path, isRead := read.Find(change.Path); isRead {
		return hint.Errorf("%s is an input, and would be written over", path).WithFix("%s", fix)
	}
	return nil
}

// checkValuesAreOurs refuses to renew a chart's values unless a rewrite wrote all that would be lost.
func checkValuesAreOurs(change Change) error {
	// The first sentence says who wrote the file.
	mark, _, _ := bytes.Cut(change.New, []byte("."))
	if !bytes.HasPrefix(change.Old, mark) {
		return hint.Errorf("%s was not written by rewrite, and would be written over", change.Path).
			WithFix("give that file another name")
	}
	before, _ := yamldoc.Parse(string(change.Old))
	after, _ := yamldoc.Parse(string(change.New))
	if len(before) == 0 || len(after) == 0 {
		return nil
	}
	if lost := lostValues("", before[0], after[0]); len(lost) > 0 {
		return hint.Errorf("%s has values that rewrite would lose: %s", change.Path, strings.Join(lost, ", ")).
			WithFix("keep them with --values %s, or move them to a file of your own", change.Path)
	}
	return nil
}

// lostValues returns the paths of the values that only before has, and that have nothing to do with images.
func lostValues(path string, before, after *yamldoc.Node) []string {
	if before.Is(yamldoc.Map) {
		var lost []string
		for key, value := range before.Entries() {
			lost = append(lost, lostValues(path+"."+key.Value, value, after.Get(key.Value))...)
		}
		return lost
	}
	if after != nil || imageValue.MatchString(path) || namesImage(before) {
		return nil
	}
	return []string{strings.TrimPrefix(path, ".")}
}

// namesImage looks into lists too, since a rewrite copies a whole list to change one item.
func namesImage(n *yamldoc.Node) bool {
	for _, item := range n.Items() {
		if namesImage(item) {
			return true
		}
	}
	for key, value := range n.Entries() {
		if imageValue.MatchString(key.Value) || namesImage(value) {
			return true
		}
	}
	_, assigned, _ := strings.Cut(n.Value, "=")
	return isImageName(n.Value) || isImageName(assigned)
}
