// Package graph chooses releases from the channels of OpenShift's update service, and has the image of that service's
// data built.
package graph

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/manifests/internal/request/release"
	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/record"
)

// Service is where the update graph comes from. By default, that is each product's own.
type Service struct {
	URL string
	// Data is the file or URL of the gzipped tar from which a site's own service works out the graph.
	Data string
}

// Releases are the channels of one ImageSetConfiguration, for one architecture.
type Releases struct {
	Service      Service
	Channels     []Channel
	Architecture string
	KubeVirt     bool
}

// Key implements source.Request.
func (r *Releases) Key() string { return fmt.Sprintf("channels %p", r) }

// Stage implements source.Request.
func (r *Releases) Stage() source.Stage { return source.Payloads }

// Resolve implements source.Request.
func (r *Releases) Resolve(ctx context.Context, env *source.Env, out *source.Found) error {
	if env.Rereading {
		return nil // no edit changes a channel
	}
	made, err := r.choose(ctx, env)
	if err != nil {
		return err
	}
	for _, picked := range made.Releases {
		out.Ask(release.Request(release.Payload{
			Image:    picked.Payload,
			Origin:   r.origin(picked.Channel),
			KubeVirt: r.KubeVirt,
			ChosenBy: r.question(),
		}))
	}
	for _, gap := range made.Gaps {
		out.Gapf(gap.Code, r.origin(gap.Channel), "%s", gap.Message).WithFix("%s", gap.Fix)
	}
	for _, known := range made.Risks {
		out.Notef(source.Warning, "%s: %s", r.origin(known.Channel), known.Message).WithFix("%s", known.Fix)
	}
	return nil
}

// origin allows for a lock that was edited by hand.
func (r *Releases) origin(channel int) record.Origin {
	return r.Channels[min(max(channel, 0), len(r.Channels)-1)].Origin
}

// question is "" where the service need not be asked.
func (r *Releases) question() string {
	if _, isExact := r.Channels[0].Versions.Exact(); isExact && len(r.Channels) == 1 {
		return ""
	}
	var channels []string
	for _, channel := range r.Channels {
		channels = append(channels, channel.String())
	}
	return "releases for " + r.Architecture + ": " + strings.Join(channels, ", ")
}

// choose takes an earlier answer from the bundles in the site, or from a lock, since a channel grows each week.
func (r *Releases) choose(ctx context.Context, env *source.Env) (choice, error) {
	c := &chooser{fetcher: env.Fetcher, service: r.Service.URL, arch: r.Architecture, channels: r.Channels}
	if r.question() == "" {
		err := c.choose(ctx)
		return c.choice, err
	}
	if bundled := r.bundled(env.Bundles); len(bundled) > 0 && env.Fetcher.InSite() {
		return choice{Releases: bundled}, nil
	}
	text, err := env.Fetcher.Resolve(r.question(), func() (string, error) {
		if err := c.choose(ctx); err != nil {
			return "", err
		}
		raw, err := json.Marshal(c.choice)
		return string(raw), err
	})
	if err != nil {
		return choice{}, err
	}
	var made choice
	if err := json.Unmarshal([]byte(text), &made); err != nil {
		return choice{}, fmt.Errorf("the lock's entry for %q is not valid: %w", r.question(), err)
	}
	return made, nil
}

// bundled returns the newest bundle's answer. Its gaps are in that bundle too.
func (r *Releases) bundled(bundles record.Set) []chosen {
	var answer []chosen
	for i := len(bundles) - 1; i >= 0 && len(answer) == 0; i-- {
		for _, held := range bundles[i].Releases {
			if slices.Contains(held.ChosenBy, r.question()) {
				answer = append(answer, chosen{Payload: held.Ref})
			}
		}
	}
	return answer
}
