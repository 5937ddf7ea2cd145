package placement

import (
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/mirror/record"
)

func decoder(document string) func(any) error {
	return func(v any) error { return yaml.Unmarshal([]byte(document), v) }
}

func coreObject(kind, name, document string) *Object {
	return &Object{APIVersion: "v1", Kind: kind, Name: name, Decode: decoder(document)}
}

func platform(t *testing.T, spec string) record.Platform {
	parsed, err := record.ParsePlatform(spec)
	if err != nil {
		t.Fatal(err)
	}
	return parsed
}

// testCluster has a Linux node, a tainted Windows node, and a node that stands for any of linux/arm64.
func testCluster(t *testing.T) *Cluster {
	cluster := NewCluster()
	for _, object := range []*Object{
		coreObject("Node", "lin", `
metadata: {labels: {cores: "8", node-role.kubernetes.io/control-plane: ""}}
spec: {taints: [{key: node.kubernetes.io/not-ready, effect: NoSchedule}]}
status: {nodeInfo: {containerRuntimeVersion: "cri-o://1.30.0"}}`),
		coreObject("Node", "win", `
spec: {taints: [{key: os, value: windows, effect: NoSchedule}]}
status: {nodeInfo: {operatingSystem: windows, kernelVersion: 10.0.20348.2402}}`),
		coreObject("Namespace", "arm",
			`metadata: {annotations: {openshift.io/node-selector: kubernetes.io/arch=arm64}}`),
		coreObject("RuntimeClass", "windows",
			`scheduling: {nodeSelector: {kubernetes.io/os: windows}, tolerations: [{key: os, value: windows}]}`),
		{APIVersion: "longhorn.io/v1beta2", Kind: "Node", Name: "not a node"},
	} {
		if err := cluster.Add(object); err != nil {
			t.Fatal(err)
		}
	}
	cluster.Nodes = append(cluster.Nodes, AnyNode(platform(t, "linux/arm64")))
	return cluster
}

func TestNodesAreRead(t *testing.T) {
	nodes := testCluster(t).Nodes
	if len(nodes) != 3 {
		t.Fatalf("got %+v", nodes)
	}
	for i, want := range []struct {
		platform, runtime string
		mayControl        bool
	}{
		{platform: "linux/amd64", runtime: "crio", mayControl: true},
		{platform: "windows/amd64:10.0.20348"},
		{platform: "linux/arm64", mayControl: true},
	} {
		got := want
		got.platform = nodes[i].Platform.String()
		got.runtime = nodes[i].Runtime
		got.mayControl = nodes[i].MayControl()
		if got != want {
			t.Errorf("node %d: got %+v, want %+v", i, got, want)
		}
	}
}

func TestLandsOn(t *testing.T) {
	requiring := func(terms string) string {
		return "affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: " +
			"{nodeSelectorTerms: [" + terms + "]}}}"
	}
	manyCores := "{matchExpressions: [{key: cores, operator: Gt, values: ['4']}]}"
	fewCores := "{matchExpressions: [{key: cores, operator: Lt, values: ['8']}]}"
	notLin := "{matchFields: [{key: metadata.name, operator: NotIn, values: [lin]}]}"
	cluster := testCluster(t)
	// The answers are for lin, win and any linux/arm64 node.
	for spec, want := range map[string][3]Answer{
		"{}":                                     {Yes, No, Yes},
		"tolerations: [{operator: Exists}]":      {Yes, Yes, Yes},
		"tolerations: [{key: os, value: other}]": {Yes, No, Yes},
		"nodeSelector: {beta.kubernetes.io/arch: arm64}": {No, No, Yes},
		"nodeSelector: {disk: ssd}":                      {No, No, Possibly},
		"nodeName: win":                                  {No, Yes, Possibly},
		"runtimeClassName: windows":                      {No, Yes, No},
		"runtimeClassName: unknown":                      {Possibly, No, Possibly},
		requiring("{}"):                                  {No, No, No},
		requiring(manyCores):                             {Yes, No, Possibly},
		requiring(fewCores):                              {No, No, Possibly},
		requiring(notLin):                                {No, No, Possibly},
		requiring(notLin + "," + manyCores):              {Yes, No, Possibly},
	} {
		pod, err := cluster.Pod(Workload{DecodeSpec: decoder(spec)})
		if err != nil {
			t.Fatal(err)
		}
		var got [3]Answer
		for i, node := range cluster.Nodes {
			got[i] = pod.LandsOn(node)
		}
		if got != want {
			t.Errorf("%s: got %v, want %v", spec, got, want)
		}
	}
}

func TestNamespaceAddsItsSelector(t *testing.T) {
	cluster := testCluster(t)
	pod, err := cluster.Pod(Workload{
		Object:     &Object{Kind: "DaemonSet", Namespace: "arm", Name: "agent"},
		DecodeSpec: decoder("{}"),
	})
	if err != nil {
		t.Fatal(err)
	}
	if pod.Title != "DaemonSet arm/agent" {
		t.Errorf("the title is %q", pod.Title)
	}
	if got := pod.LandsOn(cluster.Nodes[0]); got != No {
		t.Errorf("on linux/amd64 the answer is %v", got)
	}
}

func TestRunsOlderWindowsBuildsFrom2022On(t *testing.T) {
	for _, test := range []struct {
		node, image string
		want        bool
	}{
		{node: "ltsc2019", image: "ltsc2019", want: true},
		{node: "ltsc2025", image: "ltsc2022", want: true},
		{node: "ltsc2022", image: "ltsc2019", want: false},
		{node: "ltsc2022", image: "ltsc2025", want: false},
	} {
		node := AnyNode(platform(t, "windows/amd64:"+test.node))
		if got := node.Runs(platform(t, "windows/amd64:"+test.image)); got != test.want {
			t.Errorf("%+v: got %t", test, got)
		}
	}
}

func TestWrongShapes(t *testing.T) {
	err := NewCluster().Add(coreObject("Node", "n", "spec: {taints: none}"))
	if got := hint.Fix(err); got != "save it with 'kubectl get -o yaml'" {
		t.Errorf("got the fix %q for %v", got, err)
	}
	_, err = NewCluster().Pod(Workload{DecodeSpec: decoder("nodeSelector: PLACEHOLDER")})
	if got := hint.Text(err); !strings.Contains(got, "cannot tell where the pod may land") {
		t.Errorf("got %q", got)
	}
}

func TestOnlyTheControlPlanesOwnTaintsPass(t *testing.T) {
	for key, lasts := range map[string]bool{"node.kubernetes.io/os": true, "node.kubernetes.io/not-ready": false} {
		if got := new(Pod).repelledBy(taint{Key: key, Effect: "NoSchedule"}); got != lasts {
			t.Errorf("%s repels a pod: %t", key, got)
		}
	}
}
