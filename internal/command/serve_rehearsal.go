package command

import (
	"cmp"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/mirror"
)

// pullThroughPatience ends well before a runtime stops waiting for the answer. The node tries again by itself.
const pullThroughPatience = 5 * time.Second

// rehearsalFlags are those of serve that find out what the bundles lack.
type rehearsalFlags struct {
	record      string
	pullThrough []string
	upstream    registryFlags
}

func (f *rehearsalFlags) add(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.record, "record", "", "add each image that the bundles lack to the list `FILE`")
	flags.StringArrayVar(&f.pullThrough, "pull-through", nil, "fetch a lacking image if it matches this `GLOB`")
	f.upstream.add(cmd)
}

func (f *rehearsalFlags) options(t *terminal) (mirror.Rehearsal, error) {
	rehearsal := mirror.Rehearsal{Record: f.record, PullThrough: f.pullThrough}
	rehearsal.OnMiss = func(miss mirror.Miss) { printMiss(t, miss) }
	if len(f.pullThrough) == 0 {
		return rehearsal, nil
	}
	if slices.Contains(f.pullThrough, "") {
		return rehearsal, usagef("--pull-through is empty").WithFix("give a glob, as in 'ghcr.io/*'")
	}
	f.upstream.Patience = cmp.Or(f.upstream.Patience, pullThroughPatience)
	var err error
	rehearsal.Client, err = f.upstream.client(t)
	return rehearsal, err
}

func printMiss(t *terminal, miss mirror.Miss) {
	switch {
	case miss.Image.Host == "":
		t.warn(hint.Errorf("the bundles lack %s, and the request does not say of which registry", miss.Image.Path).
			WithFix("use --layout host with the rules of 'airgap config', or make this server containerd's mirror"))
	case miss.Allowed:
		t.notef("the bundles lack %s; fetching it", miss.Image)
	default:
		t.alertf("the bundles lack %s, and no --pull-through matches it", miss.Image)
	}
}
