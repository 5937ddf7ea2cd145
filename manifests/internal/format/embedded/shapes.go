package embedded

// This file knows where each kind of holder keeps its files.

import (
	"cmp"
	"path"
	"regexp"
	"strings"

	"github.com/airgap-tools/airgap/internal/runtimes"
	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/source"
)

const unitFolder = "/etc/systemd/system"

func (h *holder) readField(key string, value *yamldoc.Node) {
	switch key {
	case "write_files", "files":
		for _, item := range value.Items() {
			h.readWrittenFile(value, item)
			h.readIgnitionFile(value, item)
		}
	case "systemd":
		h.readUnits(value.Get("units"))
	case "ignition":
		h.readIgnitionConfigs(value.Get("config"))
	case "copy", "ansible.builtin.copy", "ansible.legacy.copy":
		h.readCopyTask(value)
	case "containerdConfigPatches":
		for _, patch := range value.Items() {
			h.add(entry{path: "config.toml", group: patch, value: patch, content: plain(patch), isFragment: true})
		}
	case "runcmd", "bootcmd", "preKubeadmCommands", "postKubeadmCommands",
		"preK3sCommands", "postK3sCommands", "preRKE2Commands", "postRKE2Commands":
		for _, command := range value.Items() {
			h.readCommand(command)
			h.readArguments(command)
		}
	case "shell", "command", "ansible.builtin.shell", "ansible.builtin.command":
		if h.object.Get("kind") == nil {
			h.readCommand(cmp.Or(value.Get("cmd"), value))
			h.readArguments(value.Get("argv"))
		}
	case "userData", "userDataBase64", "user_data":
		if decoded, ok := plain(value).fromBase64(); ok {
			h.addIfKnown(entry{path: key, group: value, value: value, content: decoded})
		}
	}
}

// readWrittenFile reads a file of cloud-init, or of Cluster API and Talos, which have its shape.
func (h *holder) readWrittenFile(list, item *yamldoc.Node) {
	value := item.Get("content")
	e := entry{
		path:       item.Text("path"),
		group:      list,
		value:      value,
		content:    plain(value),
		isFragment: source.IsTrue(item.Text("append")) || item.Text("op") == "append",
	}
	if e.path == "" {
		return
	}
	// The content tells more than "encoding" does, which YAML's !!binary makes needless.
	if decoded, ok := e.fromBase64(); ok && (item.Get("encoding") != nil || decoded.hasLines()) {
		e.content = decoded
	}
	h.add(e)
	h.askFor(e.path, item.Get("source", "uri"))
}

func (h *holder) readIgnitionFile(list, item *yamldoc.Node) {
	e := entry{path: item.Text("path"), group: list}
	if e.path == "" {
		return
	}
	h.readResource(e, item.Get("contents"))
	e.isFragment = true
	for _, appended := range item.Get("append").Items() {
		e.group = appended
		h.readResource(e, appended)
	}
}

// readIgnitionConfigs reads the configs that one merges, or gives way to.
func (h *holder) readIgnitionConfigs(config *yamldoc.Node) {
	for _, value := range config.Entries() {
		resources := value.Items()
		if value.Is(yamldoc.Map) {
			resources = []*yamldoc.Node{value}
		}
		for _, resource := range resources {
			h.readResource(entry{path: "config.ign", group: resource}, resource)
		}
	}
}

// readResource completes an entry from what Ignition and Butane call a resource.
func (h *holder) readResource(e entry, resource *yamldoc.Node) {
	e.hash = resource.Get("verification", "hash")
	e.value = cmp.Or(resource.Get("inline"), resource.Get("source"))
	e.content = plain(e.value)
	if resource.Get("inline") != nil {
		h.add(e)
		return
	}
	if !strings.HasPrefix(e.text, dataScheme) {
		h.askFor(e.path, cmp.Or(e.value, resource.Get("local"), resource.Get("remote", "url")))
		return
	}
	decoded, ok := e.fromDataURL()
	if !ok {
		h.gapUndecoded(e, "its data: URL")
		return
	}
	e.content = decoded
	h.add(e)
}

func (h *holder) readUnits(units *yamldoc.Node) {
	addUnit := func(name string, unit *yamldoc.Node) {
		value := unit.Get("contents")
		h.add(entry{path: path.Join(unitFolder, name), group: units, value: value, content: plain(value)})
	}
	for _, unit := range units.Items() {
		addUnit(unit.Text("name"), unit)
		for _, dropIn := range unit.Get("dropins").Items() {
			addUnit(unit.Text("name")+".d/"+dropIn.Text("name"), dropIn)
		}
	}
}

// decodedLiteral is how a task writes a file that it keeps in base64.
var decodedLiteral = regexp.MustCompile(`^(\{\{\s*["'])([\w+/=\s]+)(["']\s*\|\s*b64decode\s*\}\}\s*)$`)

func (h *holder) readCopyTask(arguments *yamldoc.Node) {
	value := arguments.Get("content")
	e := entry{path: arguments.Text("dest"), group: arguments, value: value, content: plain(value)}
	if e.path == "" {
		return
	}
	if match := decodedLiteral.FindStringSubmatch(e.text); match != nil {
		literal := e.within(match[2], func(s string) string { return match[1] + s + match[3] })
		e.content, _ = literal.fromBase64()
	}
	h.add(e)
}

// readSecret takes what the search of a Secret, which knows plain text and an opaque one's base64, would miss.
func (h *holder) readSecret() {
	secretType := cmp.Or(h.object.Text("type"), "Opaque")
	if holdsKeys.MatchString(secretType) {
		return
	}
	for key, value := range h.object.Get("stringData").Entries() {
		if runtimes.Recognise(value.Value) != "" {
			h.add(entry{path: key.Value, group: h.object, value: value, content: plain(value)})
		}
	}
	for key, value := range h.object.Get("data").Entries() {
		decoded, _ := plain(value).fromBase64()
		isSearched := secretType == "Opaque" && !decoded.isGzip()
		isRuntimes := runtimes.Recognise(decoded.text) != "" && !h.file.Rendered()
		if !isSearched || isRuntimes {
			h.addIfKnown(entry{path: key.Value, group: h.object, value: value, content: decoded})
		}
	}
}

var (
	// holdsKeys matches the types of Secret that Kubernetes and Helm define, which hold no file for a machine.
	holdsKeys    = regexp.MustCompile(`^(?:[a-z.]*kubernetes\.io|helm\.sh)/`)
	manifestLine = regexp.MustCompile(`(?m)^(?:apiVersion|machine):|^\s*\{?\s*"apiVersion"\s*:`)
)

// addIfKnown is for a place that may hold a password as well, which no format must quote in a message.
func (h *holder) addIfKnown(e entry) {
	e.content = h.gunzip(e)
	isConfig := provisioning.MatchString(e.text) || multipartHeader.MatchString(e.text)
	if isConfig || manifestLine.MatchString(e.text) || runtimes.Recognise(e.text) != "" {
		h.add(e)
	}
}
