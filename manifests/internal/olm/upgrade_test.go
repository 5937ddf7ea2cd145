package olm

import (
	"slices"
	"testing"

	"github.com/airgap-tools/airgap/mirror/record"
)

var firstOffer = []record.Offer{{Package: "db", Channel: "stable", Bundle: "db.v1.0.0", Version: "1.0.0"}}

func TestUpgradeToAVersionThatIsLaterSkipped(t *testing.T) {
	const db = `
		db stable 1.0.0
		db stable 1.1.0 replaces=1.0.0
		db stable 1.2.0 replaces=1.1.0
		db stable 1.3.0 replaces=1.1.0 skips=1.2.0`
	pinned := Want{Package: "db", Versions: span(t, "1.2.0", "1.2.0")}

	later := choiceFrom(t, db)
	check(t, later.Take(pinned))
	if stranded := later.KeepUpgrades(firstOffer); stranded != nil {
		t.Errorf("%v is stranded", stranded)
	}
	wantOffered(t, later, "db/stable*:1.1.0,1.2.0")

	starting := choiceFrom(t, db)
	check(t, starting.Take(pinned))
	check(t, starting.Subscribe(Subscription{Package: "db", StartingCSV: "db.v1.0.0"}))
	wantOffered(t, starting, "db/stable*:1.0.0,1.1.0,1.2.0")
	if skipped := skippedIn(rebuilt(t, starting).Packages["db"].Channels["stable"].entries); len(skipped) > 0 {
		t.Errorf("the new catalog skips %v", skipped)
	}
}

func TestChangeOfChannel(t *testing.T) {
	const db = `
		db stable 1.0.0
		db old 0.9.0
		db near 1.5.0 range=>=1.0.0,<1.5.0
		db far 2.0.0 range=>=1.1.0,<2.0.0`
	tests := map[string]struct {
		channels []WantedChannel
		stranded []record.Offer
	}{
		"none leads on":       {[]WantedChannel{{Name: "far"}}, firstOffer},
		"one leads on":        {[]WantedChannel{{Name: "far"}, {Name: "near"}}, nil},
		"nothing is newer":    {[]WantedChannel{{Name: "old"}}, nil},
		"an older is no help": {[]WantedChannel{{Name: "far"}, {Name: "old"}}, firstOffer},
	}
	for name, test := range tests {
		choice := choiceFrom(t, db)
		check(t, choice.Take(Want{Package: "db", Channels: test.channels}))
		if got := choice.KeepUpgrades(firstOffer); !slices.Equal(got, test.stranded) {
			t.Errorf("%s: stranded are %v, want %v", name, got, test.stranded)
		}
	}
}

func TestUpgradeFromWhatIsInstalled(t *testing.T) {
	const db = `
		db stable 1.1.0 range=>=1.0.0,<1.1.0
		db stable 1.2.0 replaces=1.1.0
		db stable 1.3.0 replaces=1.2.0`
	tests := map[string]struct {
		offered    string
		isStranded bool
	}{
		"db.v1.3.0": {"1.3.0", false},
		"db.v1.1.0": {"1.2.0,1.3.0", false},
		"db.v1.0.5": {"1.1.0,1.2.0,1.3.0", false},
		"db.v0.9.0": {"1.3.0", true},
		"db.custom": {"1.3.0", true},
	}
	for installed, test := range tests {
		t.Run(installed, func(t *testing.T) {
			choice := choiceFrom(t, db)
			check(t, choice.Subscribe(Subscription{Package: "db", StartingCSV: "db.v0.5.0", InstalledCSV: installed}))
			if stranded := choice.KeepUpgrades(nil); (stranded != nil) != test.isStranded {
				t.Errorf("stranded are %v", stranded)
			}
			wantOffered(t, choice, "db/stable*:"+test.offered)
		})
	}
}
