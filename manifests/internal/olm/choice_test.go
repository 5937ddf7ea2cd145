package olm

import (
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/airgap-tools/airgap/internal/proptest"
	"github.com/airgap-tools/airgap/internal/registrytest"
	"github.com/airgap-tools/airgap/mirror/record"
)

const logging = `
log stable 1.8.0
log stable 1.9.0 replaces=1.8.0
log stable 1.10.0 replaces=1.9.0
log stable 1.10.0-1 replaces=1.10.0
log old 0.9.0
log old 1.8.0 replaces=0.9.0
log fast 2.0.0`

func TestTake(t *testing.T) {
	stable := []WantedChannel{{Name: "stable"}}
	others := []WantedChannel{{Name: "old"}, {Name: "fast"}}
	tests := map[string]struct {
		want    Want
		offered string
	}{
		"heads":           {Want{}, "log/fast:2.0.0 log/old:1.8.0 log/stable*:1.10.0-1"},
		"full":            {Want{Channels: stable, Full: true}, "log/stable*:1.8.0,1.9.0,1.10.0-1,1.10.0"},
		"a range":         {Want{Versions: span(t, "1.0.0", "1.9.0")}, "log/old:1.8.0 log/stable*:1.8.0,1.9.0"},
		"one version":     {Want{Versions: span(t, "1.9.0", "1.9.0")}, "log/stable*:1.9.0"},
		"by name":         {Want{Bundles: []string{"log.v0.9.0"}}, "log/old*:0.9.0"},
		"a new default":   {Want{Channels: others}, "log/fast*:2.0.0 log/old:1.8.0"},
		"a given default": {Want{Channels: others, DefaultChannel: "old"}, "log/fast:2.0.0 log/old*:1.8.0"},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			choice := choiceFrom(t, logging)
			test.want.Package = "log"
			check(t, choice.Take(test.want))
			wantOffered(t, choice, test.offered)
		})
	}
}

func TestWhatMatchesNothing(t *testing.T) {
	choice := choiceFrom(t, logging)
	wantError(t, choice.Take(Want{Package: "lgo"}), "no package \"lgo\"\n  hint: the nearest are log")
	wantError(t, choice.Take(Want{Package: "log", Channels: []WantedChannel{{Name: "old"}, {Name: "fsat"}}}),
		"no channel \"fsat\"\n  hint: the nearest are fast")
	wantError(t, choice.Take(Want{Package: "log", Versions: span(t, "1.8.1", "1.8.9")}),
		"no version from 1.8.1 to 1.8.9\n  hint: the nearest are 0.9.0, 1.8.0, 1.9.0, 1.10.0-1")
	wantError(t, choice.Take(Want{Package: "log", Channels: []WantedChannel{{Name: "old"}}, DefaultChannel: "fast"}),
		"nothing is chosen from fast")
	named := Want{Package: "log", Channels: []WantedChannel{{Name: "stabel"}}, Bundles: []string{"log.v1.9.0"}}
	wantError(t, choice.Take(named), `no channel "stabel"`)
	wantError(t, choice.Subscribe(Subscription{Package: "log", StartingCSV: "log.v2.0.0"}), `no bundle "log.v2.0.0"`)
	wantError(t, choice.Extend(Extension{Package: "log", Version: "3.x"}), "no version 3.x")
}

func TestSubscribe(t *testing.T) {
	choice := choiceFrom(t, logging)
	check(t, choice.Subscribe(Subscription{Package: "log", StartingCSV: "log.v1.9.0"}))
	wantOffered(t, choice, "log/stable*:1.9.0,1.10.0-1,1.10.0")

	pinned := choiceFrom(t, logging)
	check(t, pinned.Take(Want{Package: "log", Versions: span(t, "1.9.0", "1.9.0")}))
	check(t, pinned.Subscribe(Subscription{Package: "log", Channel: "stable"}))
	wantOffered(t, pinned, "log/stable*:1.9.0")
}

func TestExtend(t *testing.T) {
	tests := map[string]Extension{
		"log/fast*:2.0.0":                 {},
		"log/stable*:1.10.0":              {Channels: []string{"stable"}},
		"log/old:1.8.0 log/stable*:1.8.0": {Version: "~1.8"},
	}
	for offered, extension := range tests {
		choice := choiceFrom(t, logging)
		extension.Package = "log"
		check(t, choice.Extend(extension))
		wantOffered(t, choice, offered)
	}
}

func TestDependencies(t *testing.T) {
	choice := choiceFrom(t, `
		mesh stable 1.0.0 uses=Span needs=trace:<2.0.0 uses=Issuer uses=Unheard
		another stable 1.0.0
		another alpha 2.0.0 has=Issuer has=Span
		certs stable 1.0.0 has=Issuer uses=Vault
		trace stable 1.0.0 has=Span
		trace stable 1.1.0 replaces=1.0.0 has=Span
		trace stable 2.0.0 replaces=1.1.0 has=Span`)
	other := choiceFrom(t, "vault stable 3.0.0 has=Vault")
	check(t, choice.Take(Want{Package: "mesh"}))
	var unmet []string
	for _, dependency := range choice.FollowDependencies([]*Choice{other}) {
		if dependency.MetBy == nil {
			unmet = append(unmet, dependency.Requires)
		}
	}
	if !slices.Equal(unmet, []string{"the API acme.test/v1 Unheard"}) {
		t.Errorf("unmet: %q", unmet)
	}
	wantOffered(t, choice, "certs/stable*:1.0.0 mesh/stable*:1.0.0 trace/stable*:1.1.0")
	wantOffered(t, other, "vault/stable*:3.0.0")
}

func TestConstraints(t *testing.T) {
	const (
		anyLog = `{package: {packageName: log, versionRange: ">=0.0.0"}}`
		newLog = `{package: {name: log, versionRange: ">1.9.0"}}`
		absent = `{gvk: {group: a, version: v1, kind: B}}`
	)
	tests := map[string]string{
		`{all: {constraints: [` + anyLog + `, {not: {constraints: [` + newLog + `]}}]}}`: "log.v1.9.0",
		`{any: {constraints: [` + absent + `, ` + anyLog + `]}}`:                         "log.v1.10.0-1",
		`{all: {constraints: [` + absent + `, ` + anyLog + `]}}`:                         "unmet",
		`{any: {constraints: [{cel: {rule: "true"}}]}}`:                                  "unknown",
	}
	for constraint, want := range tests {
		files := registrytest.CatalogFiles(logging)
		files["configs/app.yaml"] = `---
{schema: olm.package, name: app, defaultChannel: a}
---
{schema: olm.channel, package: app, name: a, entries: [{name: app.v1}]}
---
{schema: olm.bundle, package: app, name: app.v1, properties: [
  {type: olm.package, value: {version: 1.0.0}}, {type: olm.constraint, value: ` + constraint + `}]}`
		catalog, err := readFiles(t, files)
		check(t, err)
		choice := NewChoice(catalog)
		check(t, choice.Take(Want{Package: "app"}))
		got := "unmet"
		if dependency := choice.FollowDependencies(nil)[0]; dependency.Unknown {
			got = "unknown"
		} else if dependency.MetBy != nil {
			got = dependency.MetBy.Name
		}
		if got != want {
			t.Errorf("%s: got %s, want %s", constraint, got, want)
		}
	}
}

func TestKeepUpgrades(t *testing.T) {
	const db = `
		db stable 1.1.0 replaces=1.0.0
		db stable 1.2.0 replaces=1.1.0
		db stable 1.3.0 replaces=1.2.0
		db stable 1.4.0 replaces=1.3.0 range=>=1.1.0,<1.4.0`
	offer := func(version string) []record.Offer {
		return []record.Offer{{Package: "db", Channel: "stable", Bundle: "db.v" + version, Version: version}}
	}
	tests := map[string]string{"1.0.0": "1.1.0,1.4.0", "1.2.0": "1.4.0", "1.4.0": "1.4.0", "2.0.0": "1.4.0"}
	for installed, want := range tests {
		choice := choiceFrom(t, db)
		check(t, choice.Take(Want{Package: "db"}))
		if stranded := choice.KeepUpgrades(offer(installed)); stranded != nil {
			t.Errorf("%v is stranded", stranded)
		}
		wantOffered(t, choice, "db/stable*:"+want)
		// OLM upgrades only along the chain.
		if channel := rebuilt(t, choice).Packages["db"].Channels["stable"]; len(channel.chain) != len(channel.entries) {
			t.Errorf("from %s, the chain is only %v", installed, channel.chain)
		}
	}

	choice := choiceFrom(t, db)
	check(t, choice.Take(Want{Package: "db"}))
	if stranded := choice.KeepUpgrades(offer("0.9.0")); !slices.Equal(stranded, offer("0.9.0")) {
		t.Errorf("stranded: %v", stranded)
	}
}

// TestAnyChoiceIsValid holds the result to the rules of `opm validate`.
func TestAnyChoiceIsValid(t *testing.T) {
	proptest.Check(t, func(t *rapid.T) {
		count := rapid.IntRange(1, 8).Draw(t, "count")
		var description string
		for i := range count {
			description += fmt.Sprintf("\ndb stable %d.0.0", i)
			replaced := i - rapid.IntRange(1, 3).Draw(t, "back")
			description += fmt.Sprintf(" replaces=%d.0.0", replaced)
			for skipped := replaced + 1; skipped < i; skipped++ {
				description += fmt.Sprintf(" skips=%d.0.0", skipped)
			}
			if rapid.Bool().Draw(t, "range") {
				description += fmt.Sprintf(" range=<%d.0.0", i)
			}
		}
		choice := choiceFrom(t, description)
		var names []string
		for _, i := range rapid.SliceOfN(rapid.IntRange(0, count-1), 1, count).Draw(t, "chosen") {
			names = append(names, fmt.Sprintf("db.v%d.0.0", i))
		}
		check(t, choice.Take(Want{Package: "db", Bundles: names}))

		channel := rebuilt(t, choice).Packages["db"].Channels["stable"]
		for _, name := range names {
			if indexOf(channel.entries, name) < 0 {
				t.Fatalf("%s is lost", name)
			}
		}
		for _, e := range channel.entries {
			if indexOf(channel.chain, e.Name) < 0 && !skippedIn(channel.entries)[e.Name] {
				t.Fatalf("%s is stranded in %v", e.Name, channel.entries)
			}
		}
		if head := channel.Head().Name; head != slices.Max(names) {
			t.Fatalf("the head is %s", head)
		}
	})
}
