package preflight

import (
	"fmt"
	"slices"

	"github.com/airgap-tools/airgap/preflight/internal/logs"
)

// addVague deals with the symptoms that say little by themselves. Most are worth a note only if there is no
// problem to explain them. anyMended is set if a pod got its image in the end, which explains a back-off too.
func (r *Report) addVague(failures []*failure, anyMended bool) {
	seen := map[logs.Cause]*failure{}
	for _, f := range failures {
		seen[f.cause] = f
	}
	r.addKubeadmSuspicion(seen[logs.KubeadmTimeout], seen[logs.KubeadmSandbox])
	if seen[logs.KubeadmVersion] != nil {
		r.notef("kubeadm asked the internet which version to install, and fell back to its own; " +
			"set kubernetesVersion to the version in the bundle")
	}
	if len(r.Problems) > 0 {
		return
	}
	if seen[logs.ServiceRefused] != nil {
		r.notef("the API's service address refused a connection, as it does while the API server starts. " +
			"If that lasts, see that the API server and kube-proxy run, and that no firewall rejects pod traffic")
	}
	if seen[logs.BackOff] != nil && !anyMended {
		r.notef("a pod cannot pull its image, but the text does not say which or why: " +
			"run 'kubectl describe pod NAME | airgap doctor -'")
	}
}

// addKubeadmSuspicion weighs kubeadm's timeout and its warning about the pause image, either of which may be nil.
// Together they are a problem.
func (r *Report) addKubeadmSuspicion(timeout, warning *failure) {
	if r.has(PauseUnreachable) {
		return
	}
	switch {
	case timeout != nil && warning != nil:
		message := fmt.Sprintf("the control plane did not start, most likely because the runtime cannot pull its "+
			"pause image, %s, which is not the one that kubeadm pulled. %s", warning.image, runtimeChooses)
		r.Problems = append(r.Problems, Problem{
			Code:     PauseUnreachable,
			Image:    warning.image,
			Message:  message,
			Fix:      pauseFix + "; 'journalctl -u kubelet | airgap doctor -' confirms the cause",
			Evidence: slices.Concat(warning.evidence, timeout.evidence),
			Count:    warning.count,
		})
	case warning != nil:
		r.notef("the runtime's pause image, %s, is not kubeadm's; "+
			"'airgap check --node' tells whether the node can get it", warning.image)
	case timeout != nil && len(r.Problems) == 0:
		r.notef("kubeadm gave up waiting for the control plane, and does not say why. Offline it is often the " +
			"pause image: run 'journalctl -u kubelet | airgap doctor -' or 'airgap check --node'")
	}
}
