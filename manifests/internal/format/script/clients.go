package script

// This file reads the commands of docker, and of the other clients that name images by position.

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/manifests/internal/shell"
	"github.com/airgap-tools/airgap/manifests/internal/source"
)

// role is what a command does with the image that an operand names.
type role int

const (
	pulls    role = iota + 1
	runs          // pulls it unless it is there
	mentions      // needs it to be there
	makes
	other
)

// verbs give the roles of each command's operands. The last role is that of all the rest too.
var verbs = map[string][]role{
	"pull":    {pulls},
	"run":     {runs, other},
	"create":  {runs, other},
	"from":    {runs},
	"tag":     {mentions, makes},
	"commit":  {other, makes},
	"save":    {mentions},
	"export":  {mentions},
	"inspect": {mentions},
	"rmi":     {mentions},
	"build":   {other},
	"bud":     {other},
	"push":    {other},

	"runlabel": {other, runs, other},
}

// ownVerbs are those of the clients that differ from docker.
var ownVerbs = map[string]map[string][]role{
	"skopeo": {"copy": {pulls, other}},
	"crane":  {"pull": {pulls, other}, "copy": {pulls, other}, "cp": {pulls, other}},
	"crictl": {"pull": {pulls}, "rmi": {mentions}, "inspecti": {mentions}},

	"minikube": {"pull": {pulls}, "load": {mentions}, "rm": {mentions}},
}

var (
	clients = strings.Fields("docker podman nerdctl ctr buildah crictl skopeo crane minikube")
	// clientVariable matches the names under which scripts leave the choice of a client open.
	clientVariable = regexp.MustCompile(
		`(?i)^\$\{\w*(?:docker|podman|nerdctl|engine|runtime|container)(?:_?(?:bin|cmd|cli|command|tool))?\}$`)
	// groups stand between a client and its verb.
	groups = strings.Fields("image images i container containers c service")
	// switches are the flags that take no value.
	switches = strings.Fields(`--all --all-platforms --all-tags --debug --detach --disable-content-trust --env-host
		--force --help --http-proxy --init --insecure --insecure-policy --insecure-registry --interactive --local
		--net-host --no-cache --no-healthcheck --no-hosts --null-io --oom-kill-disable --plain-http --preserve-digests
		--privileged --publish-all --quiet --read-only --remote --remove-signatures --replace --rm --rmi --sig-proxy
		--skip-verify --tls-verify --src-tls-verify --dest-tls-verify --src-no-creds --dest-no-creds --tty
		--all-metadata --allow-new-privs --cni --no-hostname --no-pivot --passwd --pull-always --pull-never
		--read-only-tmpfs --seccomp --skip-metadata --tls --tlsverify --use-api-socket --with-registry-auth`)
	shortSwitches = regexp.MustCompile(`^-[aDdfikPqt]+$`)
	// shortWithValue is a flag that holds its value, as in -p80:80.
	shortWithValue = regexp.MustCompile(`^-[a-zA-Z]+[^a-zA-Z]`)
	// optionsVariable matches an open word that stands for flags.
	optionsVariable = regexp.MustCompile(`(?i)opt|arg|flag|param|env|vol|mount|tty|user|net|port|proxy|extra|platform`)
)

// findClient looks beyond the first word, since a client may follow k3s, xargs, or a function of another file.
func findClient(args []shell.Word) (client string, rest []shell.Word, found bool) {
	for i, arg := range args[:len(args)-1] {
		name := path.Base(arg.String())
		// What counts is the command that runs in the container, as on a node of kind.
		if args[i+1].String() == "exec" {
			if client, rest, found = findClient(args[i+1:]); found {
				return client, rest, true
			}
		}
		if slices.Contains(clients, name) && args[i+1].String() != "kubectl" {
			return name, args[i+1:], true
		}
		if clientVariable.MatchString(name) {
			return "docker", args[i+1:], true
		}
	}
	return "", nil, false
}

// readClient returns the words that name no image.
func (r *reader) readClient(client string, args []shell.Word, line int) (others []shell.Word) {
	operands, others := splitOptions(args)
	for _, name := range flagValues(others, "--infra-image") {
		r.pulls = append(r.pulls, pull{name: name, line: line, by: client})
		holdsName := func(arg shell.Word) bool { return strings.HasSuffix(arg.String(), name.String()) }
		others = slices.DeleteFunc(others, holdsName)
	}
	for len(operands) > 0 && slices.Contains(groups, operands[0].String()) {
		operands = operands[1:]
	}
	if len(operands) == 0 {
		return args
	}
	verb := operands[0].String()
	roles := rolesOf(client, verb)
	if slices.Contains([]string{"build", "bud", "buildx"}, verb) {
		for _, name := range flagValues(args, "-t", "--tag") {
			r.made = append(r.made, withoutLatest(name))
		}
	}
	if verb == "pull" && len(operands) == 1 {
		operands = append(operands, shell.Piped()) // as after xargs
	}
	for i, operand := range operands[1:] {
		name, inRegistry := withoutTransport(operand, client)
		use := pull{name: name, line: line, by: client + " " + verb}
		if !inRegistry || !r.readOperand(use, roles[min(i, len(roles)-1)]) {
			others = append(others, operand)
		}
	}
	return others
}

// readOperand reports whether the word names an image that comes from a registry.
func (r *reader) readOperand(use pull, as role) bool {
	switch as {
	case pulls, runs:
		use.isCertain = as == pulls
		r.pulls = append(r.pulls, use)
	case mentions:
		r.images.Mention(use.name)
	case makes:
		r.made = append(r.made, withoutLatest(use.name))
	}
	return as != makes && as != other
}

func rolesOf(client, verb string) []role {
	known := verbs
	if own, differs := ownVerbs[client]; differs {
		known = own
	}
	if known[verb] == nil {
		return []role{other}
	}
	return known[verb]
}

var localTransport = regexp.MustCompile(`^(?:(?:docker|oci)-(?:archive|daemon)|oci|dir|containers-storage):`)

// withoutTransport reports false for what is in no registry.
func withoutTransport(operand shell.Word, client string) (shell.Word, bool) {
	name, hasTransport := operand.CutPrefix(source.Transport)
	needsTransport := client == "skopeo" && !operand.IsWhollyOpen()
	return name, hasTransport || !needsTransport && !localTransport.MatchString(name.String())
}

// splitOptions tells the operands from the flags and their values.
func splitOptions(args []shell.Word) (operands, options []shell.Word) {
	isValue := false
	for i, arg := range args {
		text := arg.String()
		isFlag := strings.HasPrefix(text, "-")
		standsForFlags := arg.IsWhollyOpen() && i < len(args)-1 &&
			(text == "${@}" || optionsVariable.MatchString(text) && !imageVariable.MatchString(text))
		// A switch that is not known here must not swallow what is plainly an image.
		if isValue && isPlainlyImage(arg) && !imageVariable.MatchString(args[i-1].String()) {
			isValue = false
		}
		if isValue || isFlag || standsForFlags || text == "" {
			options = append(options, arg)
		} else {
			operands = append(operands, arg)
		}
		isValue = isFlag && !isValue && takesValue(text)
	}
	return operands, options
}

func isPlainlyImage(arg shell.Word) bool {
	names := arg.Find(wholeName)
	return len(names) == 1 && names[0].String() == arg.String()
}

func takesValue(flag string) bool {
	isSwitch := flag == "--" || slices.Contains(switches, flag) || shortSwitches.MatchString(flag)
	return !isSwitch && !strings.Contains(flag, "=") && !shortWithValue.MatchString(flag)
}

// flagValues returns what follows any of some flags, as the next word or after "=".
func flagValues(args []shell.Word, flags ...string) []shell.Word {
	var values []shell.Word
	for i, arg := range args {
		for _, flag := range flags {
			if value, isJoined := arg.CutPrefix(flag + "="); isJoined {
				values = append(values, value)
			} else if arg.String() == flag && i+1 < len(args) {
				values = append(values, args[i+1])
			}
		}
	}
	return values
}
