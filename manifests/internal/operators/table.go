package operators

import (
	"fmt"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/airgap-tools/airgap/manifests/internal/source"
)

// Table holds what an operator's source says, release by release.
type Table struct {
	// Releases are those that were read, oldest first.
	Releases []string
	Rows     []Row
}

// Row is a fact that holds for a run of releases.
type Row struct {
	Fact
	First, Last string
}

// Fact is an image's default or, with no Image, a variable or flag that the operator knows.
type Fact struct {
	Name, Image string
	// Product is the version of the product that the image belongs to, if the operator has a choice.
	Product string
}

const releasesLabel = "releases"

// ParseTable reads what String has written.
func ParseTable(text string) Table {
	var t Table
	for line := range strings.Lines(text) {
		cells := strings.Split(strings.TrimSpace(line), "\t")
		switch {
		case strings.HasPrefix(line, "#"):
		case cells[0] == releasesLabel:
			t.Releases = cells[1:]
		default:
			cells = append(cells, "", "", "", "") // empty cells at the end are not written
			fact := Fact{Name: cells[0], Image: cells[3], Product: cells[4]}
			t.Rows = append(t.Rows, Row{Fact: fact, First: cells[1], Last: cells[2]})
		}
	}
	return t
}

// String returns the table as tab-separated values.
func (t Table) String() string {
	var text strings.Builder
	fmt.Fprintf(&text, "%s\t%s\n", releasesLabel, strings.Join(t.Releases, "\t"))
	text.WriteString("# name, first release, last release, image, version of the product\n")
	for _, row := range t.Rows {
		line := strings.Join([]string{row.Name, row.First, row.Last, row.Image, row.Product}, "\t")
		fmt.Fprintln(&text, strings.TrimSpace(line))
	}
	return text.String()
}

// Add appends a release, which must be later than all the others.
func (t *Table) Add(release string, facts []Fact) {
	previous := t.Newest()
	t.Releases = append(t.Releases, release)
	for _, fact := range facts {
		continues := func(row Row) bool { return row.Fact == fact && (row.Last == previous || row.Last == release) }
		if i := slices.IndexFunc(t.Rows, continues); i >= 0 {
			t.Rows[i].Last = release
		} else {
			t.Rows = append(t.Rows, Row{Fact: fact, First: release, Last: release})
		}
	}
	slices.SortStableFunc(t.Rows, func(a, b Row) int { return strings.Compare(a.Name, b.Name) })
}

// Has reports whether a release was read.
func (t Table) Has(release string) bool { return slices.Contains(t.Releases, release) }

// Newest returns the last release, or "".
func (t Table) Newest() string {
	if len(t.Releases) == 0 {
		return ""
	}
	return t.Releases[len(t.Releases)-1]
}

// Facts returns those that hold for a release.
func (t Table) Facts(release string) []Fact {
	at := slices.Index(t.Releases, release)
	if at < 0 {
		return nil
	}
	upTo, from := t.Releases[:at+1], t.Releases[at:]
	var facts []Fact
	for _, row := range t.Rows {
		if slices.Contains(upTo, row.First) && slices.Contains(from, row.Last) {
			facts = append(facts, row.Fact)
		}
	}
	return facts
}

// History returns every default that an image has had, oldest first.
func (t Table) History(name string) []string {
	var images []string
	for _, row := range t.Rows {
		if row.Name == name {
			images = append(images, row.Image)
		}
	}
	return images
}

// Repositories returns those that an image has been in.
func (t Table) Repositories(name string) []string {
	var repositories []string
	for _, image := range t.History(name) {
		repositories = append(repositories, source.Repository(image))
	}
	slices.Sort(repositories)
	return slices.Compact(repositories)
}

// NewestProduct returns the latest version among some facts that is within a range, or "".
func NewestProduct(facts []Fact, within string) string {
	allowed, err := semver.NewConstraint(within)
	if err != nil {
		return ""
	}
	var newest *semver.Version
	for _, fact := range facts {
		version, err := semver.NewVersion(fact.Product)
		if err != nil || !allowed.Check(version) {
			continue
		}
		if newest == nil || version.GreaterThan(newest) {
			newest = version
		}
	}
	if newest == nil {
		return ""
	}
	return newest.Original()
}
