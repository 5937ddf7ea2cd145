package listing

import (
	"encoding/csv"
	"io"
	"strconv"
	"strings"

	"github.com/airgap-tools/airgap/mirror/record"
)

// Versions says in words which versions go and come: "1.9 -> 1.10". It names at most some of each.
func Versions(upgrade record.Upgrade, atMost int) string {
	from, to := someOf(upgrade.From, atMost), someOf(upgrade.To, atMost)
	switch {
	case upgrade.Change != record.Changed:
		return from + to
	case from == "":
		return "gains " + to
	case to == "":
		return "loses " + from
	}
	return from + " -> " + to
}

func someOf(versions []string, atMost int) string {
	if len(versions) > atMost {
		return strconv.Itoa(len(versions)) + " versions"
	}
	return strings.Join(versions, ", ")
}

// UpgradesCSV writes one row for each repository, chart and file.
func UpgradesCSV(out io.Writer, upgrades []record.Upgrade) error {
	table := [][]string{{"change", "repository", "from", "to", "bytes"}}
	for _, upgrade := range upgrades {
		table = append(table, []string{
			upgrade.Change,
			cell(upgrade.Repository),
			cell(strings.Join(upgrade.From, " ")),
			cell(strings.Join(upgrade.To, " ")),
			strconv.FormatInt(upgrade.Bytes, 10),
		})
	}
	return csv.NewWriter(out).WriteAll(table)
}
