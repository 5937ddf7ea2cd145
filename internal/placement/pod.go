package placement

import (
	"fmt"
	"strings"

	"github.com/airgap-tools/airgap/mirror/record"
)

// Workload is a pod spec among the inputs.
type Workload struct {
	Object *Object // that holds the spec, or nil
	Origin record.Origin
	// DecodeSpec stores the pod spec in v, by the "yaml" tags of its fields.
	DecodeSpec func(v any) error
}

func (w Workload) title() string {
	if w.Object == nil {
		return "the pod"
	}
	if w.Object.Namespace == "" {
		return w.Object.Kind + " " + w.Object.Name
	}
	return w.Object.Kind + " " + w.Object.Namespace + "/" + w.Object.Name
}

// Pod is a pod's constraints, with those that admission adds.
type Pod struct {
	// Title names the workload, as in "DaemonSet kube-system/agent".
	Title string
	// HostProcess is set for a Windows pod that runs on the host, whose image's build does not matter.
	HostProcess bool
	// OS is spec.os.name, which says what the pod is for and does not steer it.
	OS string

	nodeName     string
	selectors    []map[string]string // those of the pod, its RuntimeClass and its Namespace
	affinity     *nodeSelector       // or nil
	tolerations  []toleration
	unknownClass bool // the pod names a RuntimeClass that is not among the inputs
}

// Pod reads a pod spec. It fails if a constraint has the wrong shape, as a template's placeholder may.
func (c *Cluster) Pod(workload Workload) (*Pod, error) {
	var spec podSpec
	if err := workload.DecodeSpec(&spec); err != nil {
		oneLine := strings.Join(strings.Fields(err.Error()), " ")
		return nil, fmt.Errorf("%s: cannot tell where %s may land: %s", workload.Origin, workload.title(), oneLine)
	}
	class, classKnown := c.runtimeClasses[spec.RuntimeClassName]
	selectors := []map[string]string{spec.NodeSelector, class.NodeSelector}
	if workload.Object != nil {
		selectors = append(selectors, c.namespaceSelectors[workload.Object.Namespace])
	}
	return &Pod{
		Title:        workload.title(),
		HostProcess:  spec.hostProcess(),
		OS:           spec.OS.Name,
		nodeName:     spec.NodeName,
		selectors:    selectors,
		affinity:     spec.Affinity.NodeAffinity.Required,
		tolerations:  append(spec.Tolerations, class.Tolerations...),
		unknownClass: spec.RuntimeClassName != "" && !classKnown,
	}, nil
}

// podSpec is what matters of a pod spec.
type podSpec struct {
	constraints      `yaml:",inline"`
	NodeName         string `yaml:"nodeName"`
	RuntimeClassName string `yaml:"runtimeClassName"`
	OS               struct{ Name string }
	SecurityContext  securityContext `yaml:"securityContext"`
	Containers       []container
	Affinity         affinity
}

// constraints are the fields that a pod spec shares with the scheduling of a RuntimeClass.
type constraints struct {
	NodeSelector map[string]string `yaml:"nodeSelector"`
	Tolerations  []toleration
}

type affinity struct {
	NodeAffinity nodeAffinity `yaml:"nodeAffinity"`
}

type nodeAffinity struct {
	Required *nodeSelector `yaml:"requiredDuringSchedulingIgnoredDuringExecution"`
}

type container struct {
	SecurityContext securityContext `yaml:"securityContext"`
}

type securityContext struct {
	WindowsOptions struct {
		HostProcess bool `yaml:"hostProcess"`
	} `yaml:"windowsOptions"`
}

func (s podSpec) hostProcess() bool {
	for _, container := range s.Containers {
		if container.SecurityContext.WindowsOptions.HostProcess {
			return true
		}
	}
	return s.SecurityContext.WindowsOptions.HostProcess
}
