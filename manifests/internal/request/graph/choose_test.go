package graph

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/blang/semver/v4"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/oci"
	"github.com/airgap-tools/airgap/internal/registrytest"
	"github.com/airgap-tools/airgap/internal/version"
	"github.com/airgap-tools/airgap/manifests/internal/fetch"
)

const upgrades = registrytest.UpdateService(`
	stable-4.16 4.16.1 4.16.2
	stable-4.17 4.16.1 4.17.1 4.17.2 4.17.9
	stable-4.17 4.17.1 4.17.9
	stable-4.18 4.17.9 4.18.2 4.18.3 4.18.9 4.18.10
	stable-4.18 4.18.1 4.18.2 4.18.4 4.18.9
	stable-4.18! 4.18.2 4.18.9
	stable-4.18! 4.18.10 4.18.11
	stable-4.18 4.18.12
	eus-4.18 4.16.1 4.17.2 4.18.2
	fast-4.17 4.17.1 4.17.2
	fast-4.18 4.17.2 4.18.5
	fast-4.18 4.18.1 4.18.5
	fast-4.19 4.18.1 4.19.1 4.19.2
	fast-4.19 4.18.5 4.19.3 4.19.4
	fast-4.19 4.19.2 4.19.4`)

// service answers with no network.
type service struct{ oci.Source }

func (service) Download(ctx context.Context, url string) (io.ReadCloser, error) {
	request := httptest.NewRequest(http.MethodGet, url, nil)
	if request.Host == "down.test" {
		return nil, oci.ErrUnreachable
	}
	request.Header.Set("Accept", oci.AcceptOf(ctx))
	response := httptest.NewRecorder()
	upgrades.ServeHTTP(response, request)
	return response.Result().Body, nil
}

// outcome has the chosen versions, and then all that is said. A channel is NAME:MIN:MAX:OPTION.
func outcome(t *testing.T, url, channels string) string {
	t.Helper()
	c := &chooser{fetcher: fetch.New(fetch.Options{Remote: service{}}), service: url, arch: "amd64"}
	for text := range strings.FieldsSeq(channels) {
		parts := strings.Split(text+":::", ":")
		versions, err := version.NewSpan(parts[1], parts[2])
		if err != nil {
			t.Fatal(err)
		}
		channel := Channel{Name: parts[0], Versions: versions}
		channel.ShortestPath = parts[3] == "short"
		channel.Full = parts[3] == "full"
		c.channels = append(c.channels, channel)
	}
	if err := c.choose(t.Context()); err != nil {
		return hint.Text(err)
	}
	var versions []semver.Version
	for _, release := range c.Releases {
		versions = append(versions, release.Version)
	}
	semver.Sort(versions)
	var words []string
	for _, v := range versions {
		words = append(words, v.String())
	}
	for _, said := range append(c.Gaps, c.Risks...) {
		words = append(words, "|", string(said.Code), said.Message)
	}
	return strings.Join(words, " ")
}

func TestChoose(t *testing.T) {
	tests := map[string]string{
		"stable-4.18":                      "4.18.12",
		"stable-4.16:::full":               "4.16.1 4.16.2",
		"stable-4.18:4.18.4:4.18.10":       "4.18.4 4.18.9 4.18.10",
		"stable-4.18::4.18.1":              "4.17.9 4.18.1",
		"stable-4.18:4.18.2:4.18.10:short": "4.18.2 4.18.4 4.18.9 4.18.10",
		"stable-4.18:4.18.11:4.18.12:short": "4.18.11 4.18.12 | upgrade-path " +
			"no upgrades lead from release 4.18.11 to 4.18.12 for amd64",
		"stable-4.18:4.18.9:4.18.11:short": "4.18.9 4.18.10 4.18.11 |  " +
			"the only way on is the upgrade from 4.18.10 to 4.18.11, " +
			"which has a known risk: SlowDrain https://example.test/1",

		"stable-4.18:4.18.2:4.18.2 stable-4.16:4.16.1:4.16.1": "4.16.1 4.17.1 4.17.9 4.18.2",
		"stable-4.16:4.16.1:4.16.1 eus-4.18:4.18.2:4.18.2":    "4.16.1 4.17.2 4.18.2",
		"stable-4.17:4.17.9:4.17.9 stable-4.18:4.18.1:4.18.3": "4.17.9 4.18.1 4.18.2 4.18.3",
	}
	for channels, want := range tests {
		if got := outcome(t, "https://updates.test/graph", channels); got != want {
			t.Errorf("%s:\n got %s\nwant %s", channels, got, want)
		}
	}
}

func TestLowestLeadsToHighest(t *testing.T) {
	const older = "fast-4.17:4.17.1:4.17.2 fast-4.18:4.18.1:4.18.5 "
	tests := map[string]string{
		"fast-4.19:4.19.1:4.19.2": "4.17.1 4.17.2 4.18.1 4.18.5 4.19.1 4.19.2 | upgrade-path " +
			"no upgrades lead from release 4.17.1 to 4.19.2 for amd64",
		"fast-4.19:4.19.1:4.19.4:short": "4.17.1 4.17.2 4.18.1 4.18.5 4.19.1 4.19.2 4.19.3 4.19.4",
	}
	for newest, want := range tests {
		if got := outcome(t, "https://updates.test/graph", older+newest); got != want {
			t.Errorf("%s:\n got %s\nwant %s", newest, got, want)
		}
	}
}

func TestWhatMatchesNothing(t *testing.T) {
	tests := map[string]string{
		"stabel-4.18":                     "has no channel stabel-4.18 for amd64",
		"stable-4.18:4.18.5:4.18.8":       "to 4.18.8\n  hint: the nearest are 4.18.3, 4.18.4, 4.18.9, 4.18.10",
		"stable-4.18:4.18.0:4.18.9:short": "has no release 4.18.0",
	}
	for channels, want := range tests {
		if got := outcome(t, "https://updates.test/graph", channels); !strings.Contains(got, want) {
			t.Errorf("%s: got %q, want %q in it", channels, got, want)
		}
	}
}

func TestWithNoService(t *testing.T) {
	tests := map[string]string{
		"stable-4.18:4.18.2:4.18.9": "4.18.2 4.18.9 | unknown-version the update service cannot tell the releases",
		"stable-4.17:4.17.1:4.17.1 stable-4.18:4.18.2:4.18.2": "4.17.1 4.18.2 | unknown-version " +
			"the update service cannot tell the upgrades",
	}
	for channels, want := range tests {
		if got := outcome(t, "https://down.test/graph", channels); !strings.HasPrefix(got, want) {
			t.Errorf("%s: got %q, want %q first", channels, got, want)
		}
	}
	if got := outcome(t, "https://down.test/graph", "stable-4.18:4.18.2:4.18.2"); got != "4.18.2" {
		t.Errorf("one exact version: got %q", got)
	}
}
