// Package runtimes knows what a container runtime does with its configuration files: which it reads,
// which setting wins, and where a new value must go to take effect.
package runtimes

import "strings"

// The runtimes, named as the roles in a bundle's record name them.
const (
	CRIO       = "crio"
	Containerd = "containerd"
	CRIDockerd = "cri-dockerd"
	Kubelet    = "kubelet" // with Docker, through the shim that it had until 1.23
)

// The distributions that bring their own containerd and generate its configuration.
const (
	K3s  = "k3s"
	RKE2 = "rke2"
)

// Name returns the runtime that people, or a Node's containerRuntimeVersion, call name; or "".
func Name(name string) string {
	name = strings.ToLower(name)
	switch name {
	case CRIO, "cri-o":
		return CRIO
	case Containerd, CRIDockerd, Kubelet:
		return name
	default:
		return ""
	}
}
