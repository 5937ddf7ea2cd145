package registrytest

import (
	"encoding/json"
	"net/http"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/mirror/record"
)

// UpdateService is a stand-in for OpenShift's. Each line is a channel's name, and then versions with an upgrade from
// each to the next. If the name ends in "!", those upgrades have the risk SlowDrain.
type UpdateService string

func (s UpdateService) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.Header.Get("Accept") != "application/json" {
		w.WriteHeader(http.StatusNotAcceptable)
		return
	}
	g := &updateGraph{arch: record.KernelArchitecture(r.FormValue("arch")), Nodes: []object{}}
	for line := range strings.Lines(string(s)) {
		name, versions, _ := strings.Cut(strings.TrimSpace(line), " ")
		if channel, isRisky := strings.CutSuffix(name, "!"); channel == r.FormValue("channel") {
			g.addPath(strings.Fields(versions), isRisky)
		}
	}
	_ = json.NewEncoder(w).Encode(g) // the client has gone
}

type updateGraph struct {
	Nodes            []object `json:"nodes"`
	Edges            [][2]int `json:"edges"`
	ConditionalEdges []object `json:"conditionalEdges"`
	arch             string
}

func (g *updateGraph) addPath(versions []string, isRisky bool) {
	g.node(versions[0])
	for i, to := range versions[1:] {
		from := versions[i]
		edge := [2]int{g.node(from), g.node(to)}
		if !isRisky {
			g.Edges = append(g.Edges, edge)
			continue
		}
		g.ConditionalEdges = append(g.ConditionalEdges, object{
			"edges": []object{{"from": from, "to": to}},
			"risks": []object{{"name": "SlowDrain", "url": "https://example.test/1"}},
		})
	}
}

// node returns a version's place among the nodes. The real service names payloads by digest.
func (g *updateGraph) node(version string) int {
	if i := slices.IndexFunc(g.Nodes, func(node object) bool { return node["version"] == version }); i >= 0 {
		return i
	}
	payload := "quay.io/openshift-release-dev/ocp-release:" + version + "-" + g.arch
	g.Nodes = append(g.Nodes, object{"version": version, "payload": payload})
	return len(g.Nodes) - 1
}
