package internet

import (
	"cmp"
	"iter"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/shell"
	"github.com/airgap-tools/airgap/manifests/internal/source"
)

// setsSomething matches the fields by which a pod can come to fetch anything.
var setsSomething = regexp.MustCompile(`\b(?:command|args|env|envFrom|configMap)"?:`)

// container is one of a pod's.
type container struct {
	*reviewer
	pod  *source.Pod
	node *yamldoc.Node
	name string // as messages have it
	// variables are those of its environment that the files spell out.
	variables []variable
}

type variable struct{ name, value string }

func (v *reviewer) reviewPod(pod *source.Pod) {
	isRelevant, isKnown := v.isRelevant[pod.File]
	if !isKnown {
		isRelevant = setsSomething.MatchString(pod.File.Text)
		v.isRelevant[pod.File] = isRelevant
	}
	// Helm runs a test only when it is asked to.
	if !isRelevant || pod.Object != nil && strings.HasPrefix(hookOf(pod.Object), "test") {
		return
	}
	for _, node := range containersOf(pod) {
		c := &container{reviewer: v, pod: pod, node: node, name: "container " + node.Text("name")}
		c.readVariables()
		c.reviewSettings()
		c.reviewCommands()
		c.reviewMountedScripts()
	}
}

func containersOf(pod *source.Pod) []*yamldoc.Node {
	return slices.Concat(pod.Spec.Get("initContainers").Items(), pod.Spec.Get("containers").Items())
}

func hookOf(object *source.Object) string {
	return object.Node.Text("metadata", "annotations", "helm.sh/hook")
}

func (c *container) readVariables() {
	for _, from := range c.node.Get("envFrom").Items() {
		for name, value := range c.configMap(from.Text("configMapRef", "name")).data() {
			c.variables = append(c.variables, variable{from.Text("prefix") + name.Value, value.Value})
		}
	}
	for _, entry := range c.node.Get("env").Items() {
		value := entry.Get("value")
		if key := entry.Get("valueFrom", "configMapKeyRef"); key != nil {
			value = c.configMap(key.Text("name")).node().Get("data", key.Text("key"))
		}
		if value != nil {
			c.variables = append(c.variables, variable{entry.Text("name"), value.Value})
		}
	}
}

// configMap may be one that no input defines.
type configMap struct{ *source.Object }

func (c *container) configMap(name string) configMap {
	var found *source.Object
	for _, object := range c.env.SoFar.ObjectsNamed(name) {
		// Of several with one name, the one that was rendered or built with the pod counts.
		if object.Kind == "ConfigMap" && (found == nil || object.File.Owner == c.pod.File.Owner) {
			found = object
		}
	}
	return configMap{found}
}

func (m configMap) node() *yamldoc.Node {
	if m.Object == nil {
		return nil
	}
	return m.Node
}

func (m configMap) data() iter.Seq2[*yamldoc.Node, *yamldoc.Node] {
	return m.node().Get("data").Entries()
}

// words returns the container's command and its arguments, with Kubernetes' own $(NAME) filled in.
func (c *container) words(lists ...*yamldoc.Node) []string {
	var pairs, words []string
	for _, v := range c.variables {
		pairs = append(pairs, "$("+v.name+")", v.value)
	}
	replacer := strings.NewReplacer(pairs...)
	for _, list := range lists {
		for _, word := range list.Texts() {
			words = append(words, replacer.Replace(word))
		}
	}
	return words
}

// reviewSettings shows the rules one line for the image, each variable, and each argument.
func (c *container) reviewSettings() {
	lines := []string{"image " + c.node.Text("image")}
	for _, v := range c.variables {
		lines = append(lines, v.name+"="+v.value)
	}
	settings := strings.Join(append(lines, c.words(c.node.Get("command"), c.node.Get("args"))...), "\n")
	for _, rule := range rules().Settings {
		if rule.Unless.matches(settings) {
			continue
		}
		for _, address := range rule.Has.addresses(settings, rule.effect) {
			at := c.pod.File.Origin(c.node.Line(), "", "")
			c.report(use{at: at, who: c.name, does: rule.Does, address: address, fix: rule.Fix})
		}
	}
}

func (c *container) reviewCommands() {
	c.reviewCommand(c.node.Get("command"), c.node.Get("args"))
	for _, hook := range []string{"postStart", "preStop"} {
		c.reviewCommand(c.node.Get("lifecycle", hook, "exec", "command"))
	}
	for _, probe := range []string{"startupProbe", "readinessProbe", "livenessProbe"} {
		c.reviewCommand(c.node.Get(probe, "exec", "command"))
	}
}

func (c *container) reviewCommand(lists ...*yamldoc.Node) {
	words := c.words(lists...)
	if len(words) == 0 {
		return
	}
	// With no command, the image's own gets the arguments. These are those of a shell.
	if words[0] == "-c" {
		words = append([]string{"sh"}, words...)
	}
	for i, word := range words {
		words[i] = quote(word)
	}
	c.reviewScript(strings.Join(words, " "), c.pod.File.Origin(cmp.Or(lists...).Line(), "", ""))
}

func (c *container) reviewMountedScripts() {
	for _, mount := range c.node.Get("volumeMounts").Items() {
		scripts := c.mountedConfigMap(mount.Text("name"))
		only := mount.Text("subPath")
		for name, text := range scripts.data() {
			isMounted := only == "" || path.Base(only) == name.Value
			if isMounted && shell.IsScript(name.Value, text.Value) && !c.leavesToAnother(name.Value) {
				c.reviewScript(text.Value, scripts.File.Origin(text.Line(), "", ""))
			}
		}
	}
}

// leavesToAnother reports whether another container's command names a script, and this one's does not.
func (c *container) leavesToAnother(script string) bool {
	names := func(node *yamldoc.Node) bool {
		words := slices.Concat(node.Get("command").Texts(), node.Get("args").Texts())
		return strings.Contains(strings.Join(words, " "), script)
	}
	return !names(c.node) && slices.ContainsFunc(containersOf(c.pod), names)
}

func (c *container) mountedConfigMap(volumeName string) configMap {
	for _, volume := range c.pod.Spec.Get("volumes").Items() {
		if volume.Text("name") == volumeName && volume.Get("configMap") != nil {
			return c.configMap(volume.Text("configMap", "name"))
		}
	}
	return configMap{}
}
