package kubeadm

import (
	_ "embed"
	"fmt"
	"slices"
	"strings"
	"sync"
)

// release is what is built into a kubeadm binary.
type release struct {
	registry, pause, etcd, coreDNS string
	// CoreDNS has one path in the default registry and, since 1.21.2, another in any other.
	dnsPath, dnsPathElsewhere string
	// doubt says why these may not be the binary's own values, or is empty.
	doubt string
}

func (r release) nestsDNS() bool { return r.dnsPath == nestedDNS }

// row is a range of versions with the same release.
type row struct {
	first, last kubeVersion
	release     release
	verified    bool
}

//go:embed releases.tsv
var tableText string

// table returns the rows, oldest first.
var table = sync.OnceValue(func() []row {
	var rows []row
	for line := range strings.Lines(tableText) {
		if !strings.HasPrefix(line, "#") {
			rows = append(rows, parseRow(strings.Fields(line)))
		}
	}
	return rows
})

func parseRow(columns []string) row {
	first, _ := parseVersion(columns[0]) // a test parses every row
	last, _ := parseVersion(columns[1])
	return row{
		first: first,
		last:  last,
		release: release{
			registry:         columns[2],
			pause:            columns[3],
			etcd:             columns[4],
			coreDNS:          columns[5],
			dnsPath:          columns[6],
			dnsPathElsewhere: columns[7],
		},
		verified: columns[8] != "unverified",
	}
}

// lookUp returns the release of kubeadm v: that of the latest row of its minor version that is not after it.
func lookUp(v kubeVersion) (release, error) {
	rows := table()
	// Pre-releases share their numbers with the release, and may have rows of their own.
	candidates := rows
	if i := slices.IndexFunc(rows, func(r row) bool { return r.first.String() == v.String() }); i >= 0 {
		candidates = rows[i : i+1]
	}
	for _, row := range slices.Backward(candidates) {
		if row.first.sameMinor(v) && !v.before(row.first.numbers...) {
			found := row.release
			found.doubt = row.doubt(v)
			return found, nil
		}
	}
	return release{}, fmt.Errorf(
		"this airgap knows kubeadm's images for Kubernetes %s to %s, and will not guess those of %s",
		rows[0].first, rows[len(rows)-1].last, v)
}

// doubt says why the row cannot vouch for v, or returns "".
func (r row) doubt(v kubeVersion) string {
	const tags = "the pause, etcd and CoreDNS tags"
	endsInPrerelease := r.last.suffix != ""
	switch {
	case r.last.before(v.numbers...), endsInPrerelease && r.last.suffix != v.suffix:
		return fmt.Sprintf("Kubernetes %s is newer than this airgap knows, so %s of %s are assumed", v, tags, r.last)
	case !endsInPrerelease && v.isPrerelease():
		return fmt.Sprintf("Kubernetes %s is a pre-release, so %s of %s are assumed", v, tags, r.first)
	case !r.verified:
		return fmt.Sprintf("%s of Kubernetes %s have not been checked against a kubeadm binary", tags, v)
	}
	return ""
}
