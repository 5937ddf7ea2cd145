package unread

import (
	"regexp"

	"github.com/airgap-tools/airgap/internal/text"
	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/record"
)

// generator is a language in which people write programs that make manifests. airgap runs none of them.
type generator struct {
	// installs finds the sign that a program has to do with an install.
	installs     *regexp.Regexp
	message, fix string
}

const nameItsOutput = "name its output as an input, and leave this file out with --skip"

// namedImage is a field that is given an image's name, unlike the schemas and builders that libraries are full of.
var namedImage = regexp.MustCompile(`\bimage["']?:{1,3} *\*?["'][\w.-]+[/:]`)

// generators are told by a file's ending.
var generators = map[string]generator{
	".jsonnet": {
		installs: regexp.MustCompile(`(?i)\b(?:image|apiVersion|kind)["']?\+?:|import +["'][^"']*(?:k8s|kube|k\.lib)`),
		message:  "airgap does not evaluate Jsonnet, so the images of this file are not listed",
		fix:      nameItsOutput,
	},
	".libsonnet": {
		installs: namedImage,
		message:  "airgap does not evaluate Jsonnet, so the images of this file are not listed",
		fix:      nameItsOutput,
	},
	".cue": {
		installs: namedImage,
		message:  "airgap does not evaluate CUE, so the images of this file are not listed",
		fix:      nameItsOutput,
	},
	".tf": {
		installs: regexp.MustCompile(`(?m)^[ \t]*resource +"(?:helm_release|kubectl_manifest|` +
			`kubernetes_(?:manifest|pod|deployment|stateful_set|daemon_?set|job|cron_job)(?:_v1)?)"`),
		message: "airgap does not evaluate Terraform, so the images that this file installs are not listed",
		fix:     "name its charts, with their values, and its manifests as inputs, and leave this file out with --skip",
	},
}

func readGenerator(file *source.File, out *source.Found) bool {
	language, known := generators[file.Ext()]
	if !known {
		return false
	}
	sign := language.installs.FindStringIndex(file.Text)
	if sign == nil && !file.Given {
		out.Notef(source.Detail, "skipped %s: it installs nothing", file.Label())
		return true
	}
	at := file.Whole()
	if sign != nil {
		at.Line = text.Line(file.Text, sign[0])
	}
	out.Gapf(record.GapUnreadFile, at, "%s", language.message).WithFix("%s", language.fix)
	return true
}
