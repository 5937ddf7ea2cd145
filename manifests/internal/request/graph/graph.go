package graph

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"slices"

	"github.com/blang/semver/v4"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/oci"
	"github.com/airgap-tools/airgap/internal/redact"
	"github.com/airgap-tools/airgap/manifests/internal/fetch"
	"github.com/airgap-tools/airgap/mirror/ref"
)

const (
	ocpService = "https://api.openshift.com/api/upgrades_info/v1/graph"
	okdService = "https://origin-release.ci.openshift.org/graph"
)

// graph is some releases, and the upgrades between them. Both go by the text of a version.
type graph struct {
	nodes map[string]node
	// edges has the known risks of each upgrade. Most have none.
	edges map[string]map[string][]risk
}

type node struct {
	Version semver.Version
	Payload ref.Ref
}

type risk struct{ Name, URL string }

// answer is what the update service sends.
type answer struct {
	Nodes            []node
	Edges            [][2]int // by place in Nodes
	ConditionalEdges []struct {
		Edges []struct{ From, To string }
		Risks []risk
	}
}

func newGraph() *graph {
	return &graph{nodes: map[string]node{}, edges: map[string]map[string][]risk{}}
}

// CheckURL returns an error if a value of --update-url is no web address.
func CheckURL(address string) error {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Host == "" || parsed.Scheme != "http" && parsed.Scheme != "https" {
		return hint.Errorf("--update-url %s is not an http or https URL", redact.URL(address)).
			WithFix("write it like %s", ocpService)
	}
	return nil
}

// download adds a channel's graph, which is empty if the service does not know the channel.
func (g *graph) download(ctx context.Context, fetcher *fetch.Fetcher, service string, c Channel, arch string) error {
	address, err := url.Parse(cmp.Or(service, c.service()))
	if err != nil {
		return err
	}
	query := address.Query()
	query.Set("channel", c.Name)
	query.Set("arch", arch)
	address.RawQuery = query.Encode()
	file, err := fetcher.File(oci.WithAccept(ctx, "application/json"), address.String())
	if err != nil {
		return err
	}
	var got answer
	if err := json.Unmarshal(file.Data, &got); err != nil || got.Nodes == nil {
		return fmt.Errorf("the answer of %s is no update graph", file.URL)
	}
	return g.add(got)
}

func (g *graph) add(got answer) error {
	for _, n := range got.Nodes {
		g.nodes[n.Version.String()] = n
	}
	for _, conditional := range got.ConditionalEdges {
		for _, edge := range conditional.Edges {
			g.setEdge(edge.From, edge.To, slices.Concat(g.edges[edge.From][edge.To], conditional.Risks))
		}
	}
	for _, edge := range got.Edges {
		if min(edge[0], edge[1]) < 0 || max(edge[0], edge[1]) >= len(got.Nodes) {
			return fmt.Errorf("the update graph has the edge %v, and only %d releases", edge, len(got.Nodes))
		}
		g.setEdge(got.Nodes[edge[0]].Version.String(), got.Nodes[edge[1]].Version.String(), nil)
	}
	return nil
}

func (g *graph) setEdge(from, to string, risks []risk) {
	if g.edges[from] == nil {
		g.edges[from] = map[string][]risk{}
	}
	g.edges[from][to] = risks
}

// versions returns the lowest first.
func (g *graph) versions() []semver.Version {
	var versions []semver.Version
	for n := range maps.Values(g.nodes) {
		versions = append(versions, n.Version)
	}
	semver.Sort(versions)
	return versions
}

func (g *graph) has(v semver.Version) bool {
	_, known := g.nodes[v.String()]
	return known
}
