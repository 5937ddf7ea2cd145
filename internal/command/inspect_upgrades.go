package command

import (
	"bytes"
	"fmt"
	"math"
	"strings"
	"text/tabwriter"

	"github.com/airgap-tools/airgap/internal/listing"
	"github.com/airgap-tools/airgap/internal/units"
	"github.com/airgap-tools/airgap/mirror"
	"github.com/airgap-tools/airgap/mirror/record"
)

// shownVersions keeps a repository such as a release's, which has hundreds, to one line.
const shownVersions = 3

func printUpgrades(t *terminal, report *inspectReport) {
	atMost := shownVersions
	if t.verbose {
		atMost = math.MaxInt
	}
	var table bytes.Buffer
	columns := tabwriter.NewWriter(&table, 0, 0, 2, ' ', 0)
	counts := map[string]int{}
	var unchangedBytes int64
	for _, upgrade := range report.Upgrades {
		counts[upgrade.Change]++
		if upgrade.Change == record.Unchanged {
			unchangedBytes += upgrade.Bytes
			continue
		}
		versions := listing.Versions(upgrade, atMost)
		cells := []string{upgrade.Change, upgrade.Repository, versions, units.Bytes(upgrade.Bytes)}
		_, _ = fmt.Fprintln(columns, strings.Join(cells, "\t"))
	}
	_ = columns.Flush() // memory takes all
	t.printf("%s", &table)

	for _, change := range report.Changes.Attachments {
		t.printf("%-8s %s of %s\n", attachmentVerb(change), change.Kind, change.Ref)
	}
	t.printf("%d added, %d removed, %d changed, %d unchanged (%s); the bundle has %s\n",
		counts[record.Added], counts[record.Removed], counts[record.Changed], counts[record.Unchanged],
		units.Bytes(unchangedBytes), units.Bytes(report.Size))
}

func attachmentVerb(change mirror.AttachmentChange) string {
	switch {
	case change.From == "":
		return "gained"
	case change.To == "":
		return "lost"
	default:
		return "changed"
	}
}
