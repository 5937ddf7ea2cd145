package logs

import "strings"

// A lead is a phrase that opens the account of a failed pull. Runtimes wrap one error in another, so several
// leads make one failure; the one of lowest rank names the image as the pod does.
type lead struct {
	phrase string
	rank   rank
	form   nameForm

	// provesFailure is set if the phrase and a name show a failure by themselves. Other leads also occur when
	// all is well, and need a reason after them.
	provesFailure bool
	// sequels is for a phrase of everyday words. It counts only if one of these comes straight after the name.
	sequels []string
	// nameSequel, if set, must come straight after the name for that to be an image's.
	nameSequel string
	// takesBareName is set if the next word is an image even with no quotes, slash or colon.
	takesBareName bool
	// ofContainer marks the kubelet's words about a container, as opposed to a sandbox.
	ofContainer bool
	// backOff marks the kubelet's waiting to try again, which usually gives no reason.
	backOff bool
	// cause is set if the reason comes before the name, so that the phrase itself tells it.
	cause Cause
}

// rank is how deep in a wrapped error a lead stands.
type rank int

const (
	rankPod      rank = iota + 1 // the name is the one that was asked for
	rankResolver                 // the runtime may have completed the name, or turned to a mirror
	rankRegistry                 // the name is that of one request
	rankNoName
)

// nameForm is how a lead gives the image's name.
type nameForm int

const (
	nameFollows  nameForm = iota
	nameIn                // VERSION in REPOSITORY
	nameInURL             // https://HOST/v2/PATH/manifests/VERSION
	nameUnstated          // only the registry is named
)

// The wordings are those of the kubelet, kubeadm, Docker, containerd, CRI-O, Podman and RKE2 from 2018 on.
var leads = squeezeLeads([]lead{
	{phrase: "failed to get sandbox image", rank: rankPod, provesFailure: true},
	{phrase: "failed to get runtime image", rank: rankPod, provesFailure: true},
	{phrase: "failed to pull image", rank: rankPod, provesFailure: true, ofContainer: true},
	{phrase: "failed pulling image", rank: rankPod, provesFailure: true},
	{phrase: "unable to pull sandbox image", rank: rankPod, provesFailure: true},
	{phrase: "image pull failed for", rank: rankPod, provesFailure: true},
	{phrase: "error pulling image", rank: rankPod, provesFailure: true},
	{phrase: "back-off pulling image", rank: rankPod, provesFailure: true, ofContainer: true, backOff: true},
	{phrase: "failed to inspect image", rank: rankPod, provesFailure: true},
	{phrase: "failed to pull and unpack image", rank: rankPod, provesFailure: true},
	{phrase: "pullimage", rank: rankPod},
	{phrase: "container image", rank: rankPod, sequels: []string{"is not present"}},
	{phrase: "docker pull", rank: rankPod, sequels: []string{
		"error response from daemon",
		"using default tag: latest error response",
		"trying to pull repository",
	}},
	{phrase: "crictl pull", rank: rankPod, sequels: []string{"fata["}},

	{phrase: "failed to resolve reference", rank: rankResolver},
	{phrase: "failed to resolve image", rank: rankResolver},
	// A bare docker:// also starts a container's ID and a node's runtime version.
	{phrase: "source docker://", rank: rankResolver, takesBareName: true, provesFailure: true},
	{phrase: "type for docker://", rank: rankResolver, takesBareName: true},
	{phrase: `name "docker://`, rank: rankResolver, takesBareName: true},
	{phrase: "running image docker://", rank: rankResolver, takesBareName: true},
	{phrase: "accessing", rank: rankResolver, sequels: []string{"failed:"}},
	{phrase: "short-name", rank: rankResolver},
	// The whole is "short name mode is enforcing, but image name NAME returns ambiguous list".
	{phrase: "but image name", rank: rankResolver, takesBareName: true, cause: ShortName},
	{phrase: "unable to find image", rank: rankResolver},

	{phrase: "manifest for", rank: rankRegistry, nameSequel: "not found"},
	{phrase: "pull access denied for", rank: rankRegistry, takesBareName: true},
	{phrase: "reading manifest", rank: rankRegistry, form: nameIn},
	{phrase: "/manifests/", rank: rankRegistry, form: nameInURL},

	{phrase: "pinging container registry", rank: rankNoName, form: nameUnstated},
	{phrase: "pinging docker registry", rank: rankNoName, form: nameUnstated},
	{phrase: `/v2/"`, rank: rankNoName, form: nameUnstated},
	{phrase: "/v2/:", rank: rankNoName, form: nameUnstated},
	{phrase: "/v1/_ping", rank: rankNoName, form: nameUnstated},
	{phrase: "with errimagepull", rank: rankNoName, form: nameUnstated},
	{phrase: "from image service failed", rank: rankNoName, form: nameUnstated},
})

// sandboxWords come before the lead when the image is the runtime's own choice. They are squeezed.
var sandboxWords = []string{
	"podsandbox", "sandboximage", "createsandbox", "startsandbox", "infracontainer", `for"pod"with`,
}

// countsWithoutName reports whether the phrase still has a cause to report when its name is cut short.
func (l *lead) countsWithoutName() bool {
	return strings.HasPrefix(l.phrase, "failed")
}

// fitsSequel reports whether the text after the name is what the lead asks for.
func (l *lead) fitsSequel(afterName string) bool {
	for _, sequel := range l.sequels {
		if strings.HasPrefix(afterName, sequel) {
			return true
		}
	}
	return len(l.sequels) == 0
}

func squeezeLeads(leads []lead) []lead {
	for i := range leads {
		l := &leads[i]
		l.phrase = squeezed(l.phrase)
		l.nameSequel = squeezed(l.nameSequel)
		for j, sequel := range l.sequels {
			l.sequels[j] = squeezed(sequel)
		}
	}
	return leads
}

// squeezed returns a phrase as it stands in a statement's text.
func squeezed(phrase string) string { return strings.ReplaceAll(phrase, " ", "") }
