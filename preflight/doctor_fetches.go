package preflight

import (
	"fmt"
	"maps"
	"slices"

	"github.com/airgap-tools/airgap/internal/hosts"
	"github.com/airgap-tools/airgap/internal/runtimes"
	"github.com/airgap-tools/airgap/preflight/internal/logs"
)

// addFetches records the hosts that one log shows to be out of reach.
func (l *failureList) addFetches(name string, fetches []logs.Fetch) {
	for _, fetch := range fetches {
		if l.fetches == nil {
			l.fetches = map[string]*Problem{}
		}
		if known := l.fetches[fetch.Host]; known != nil {
			known.Count += fetch.Count
			continue
		}
		l.fetches[fetch.Host] = &Problem{
			Code:    NeedsInternet,
			Message: fmt.Sprintf("something tries to reach %s, which is on the internet", fetch.Host),
			Fix: "put what it fetches in its image, or carry that with --file and point it at 'airgap serve'; " +
				"'airgap scan' lists what it knows of such uses as gaps",
			Evidence: []Evidence{{File: name, Line: fetch.Line, Text: fetch.Text}},
			Count:    fetch.Count,
		}
	}
}

// fetchProblems leaves out the hosts that a failed pull explains, and the other hosts of their registries.
func (l *failureList) fetchProblems() []Problem {
	var problems []Problem
	for _, host := range slices.Sorted(maps.Keys(l.fetches)) {
		problem := l.fetches[host]
		explains := func(f *failure) bool {
			return hosts.Of(f.host+"/") == host || hosts.Of(f.image.Host+"/") == host ||
				f.image.Host != "" && runtimes.OnInternet(host)
		}
		if !slices.ContainsFunc(l.failures, explains) {
			problems = append(problems, *problem)
		}
	}
	return problems
}
