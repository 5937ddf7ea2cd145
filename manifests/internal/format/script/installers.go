package script

// This file reads the commands that install a cluster, and so imply images.

import (
	"fmt"
	"slices"

	"github.com/airgap-tools/airgap/manifests/internal/shell"
	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/record"
)

func (r *reader) readInstaller(command shell.Command) {
	// A config says more than flags do, and is an input of its own.
	if len(flagValues(command.Args, "--config")) > 0 {
		return
	}
	has := func(words ...string) bool {
		_, found := after(command.Args, words...)
		return found
	}
	switch {
	case has("kubeadm", "init") && !has("init", "phase"), has("kubeadm", "config", "images", "pull"):
		r.readKubeadm(command, flagValues(command.Args, "--kubernetes-version"))
	case has("kubeadm", "upgrade", "apply"):
		args, _ := after(command.Args, "apply")
		isFlag := func(arg shell.Word) bool { return arg.String() == "" || arg.String()[0] == '-' }
		versions := slices.DeleteFunc(slices.Clone(args), isFlag)
		r.readKubeadm(command, versions[:min(len(versions), 1)])
	case has("kind", "create", "cluster") && len(flagValues(command.Args, "--image")) == 0:
		r.out.Gapf(record.GapUnknownVersion, r.file.Origin(command.Line, "", ""),
			"kind pulls the node image that is built into it, which is not listed").
			WithFix("give the command --image, with the default that the notes of your kind release name").
			Unless("*/kindest/node")
	case has("k3d", "cluster", "create"), has("minikube", "start"):
		r.out.Gapf(record.GapUnknownVersion, r.file.Origin(command.Line, "", ""),
			"this command pulls the images of a cluster, which are not listed").
			WithFix("list them in a rehearsal, and accept this gap")
	}
}

// readKubeadm has the config read that kubeadm makes of its flags.
func (r *reader) readKubeadm(command shell.Command, versions []shell.Word) {
	config := "apiVersion: kubeadm.k8s.io/v1beta4\nkind: ClusterConfiguration\n"
	for _, version := range versions {
		config += fmt.Sprintf("kubernetesVersion: %q\n", version)
	}
	for _, repository := range flagValues(command.Args, "--image-repository") {
		config += fmt.Sprintf("imageRepository: %q\n", repository)
	}
	r.out.Files = append(r.out.Files, &source.File{
		Input:       r.file.Within(command.Line, "kubeadm.yaml"),
		Text:        config,
		DecodedFrom: r.file,
		OuterLine:   func(int) int { return command.Line },
	})
}
