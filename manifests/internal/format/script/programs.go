package script

// This file reads the other programs that name an image by a flag.

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/manifests/internal/shell"
)

var (
	// takesImage matches the programs whose --image is a container's. That of a cloud's client is a disk.
	takesImage = regexp.MustCompile(`(?i)\b(?:kubectl|oc|kind|k3d)\b`)
	// pauseFlag may stand within a longer word, such as the value of KUBELET_EXTRA_ARGS.
	pauseFlag = regexp.MustCompile(`--(?:pod-infra-container-image|pause-image)[= ]["']?([^\s"']+)`)
	afterName = regexp.MustCompile(`^[\w*-]+=(.+)`)
	// imageField is in the JSON of a patch, or of --overrides.
	imageField = regexp.MustCompile(`(?:"image"|/image" *, *"value") *: *"([^"]+)"`)
)

// after returns the arguments that follow some words, which may have flags between them.
func after(args []shell.Word, words ...string) (rest []shell.Word, found bool) {
	for _, word := range words {
		i := slices.IndexFunc(args, func(arg shell.Word) bool { return path.Base(arg.String()) == word })
		if i < 0 {
			return nil, false
		}
		args = args[i+1:]
	}
	return args, true
}

// readFlags returns the words that name no image.
func (r *reader) readFlags(command shell.Command) []shell.Word {
	args := command.Args
	if loaded, isLoad := after(args, "kind", "load", "docker-image"); isLoad {
		for _, name := range loaded {
			r.images.Mention(name)
		}
		return nil
	}
	if strings.HasSuffix(command.Program(), "grep") {
		return args
	}
	names := shell.Join(args).Find(pauseFlag)
	if runsClusterClient(command) {
		names = append(names, imagesForCluster(args)...)
	}
	for _, name := range names {
		r.pulls = append(r.pulls, pull{name: name, line: command.Line, by: command.Program()})
	}
	holdsName := func(arg shell.Word) bool {
		isItsEnd := func(name shell.Word) bool { return strings.HasSuffix(arg.String(), name.String()) }
		return slices.ContainsFunc(names, isItsEnd) || imageField.MatchString(arg.String())
	}
	return slices.DeleteFunc(slices.Clone(args), holdsName)
}

// runsClusterClient looks beyond the first word, since kubectl may follow k3s, microk8s or a function of another file.
func runsClusterClient(command shell.Command) bool {
	_, hasKubectl := after(command.Args, "kubectl")
	return hasKubectl || takesImage.MatchString(command.Program())
}

func imagesForCluster(args []shell.Word) []shell.Word {
	names := slices.Concat(flagValues(args, "--image"), shell.Join(args).Find(imageField))
	settings, _ := after(args, "set", "image")
	for _, setting := range settings {
		if !strings.HasPrefix(setting.String(), "-") {
			names = append(names, setting.Find(afterName)...)
		}
	}
	return names
}
