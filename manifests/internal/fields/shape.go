package fields

import (
	"path"
	"regexp"
	"strings"

	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// likelihood is how much a text alone looks like an image.
type likelihood uint8

const (
	noImage   likelihood = iota
	bareWord             // shop
	twoParts             // acme/shop, and well-known names such as busybox
	plausible            // shop:1, acme/shop:blue, example.com/acme/shop
	// unmistakable is believed under any key: quay.io/acme/shop:main, acme/shop:v1.2, anything@sha256:…
	unmistakable
)

// maxReference is the longest name, tag and SHA-512 digest together.
const maxReference = 255 + 129 + 136

// shape is a text that parses as a reference.
type shape struct {
	text string
	ref  ref.Ref
	// name is the text before any tag or digest.
	name string
}

// shapeRule gives a likelihood to the texts of one shape.
type shapeRule struct {
	name       string
	reason     string
	when       func(shape) bool
	likelihood likelihood
	example    string
}

const exampleDigest = "sha256:0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"

// shapeRules judge a text by itself. The first that applies decides, and a text that none fits is no image.
var shapeRules = []shapeRule{
	{
		name:       "tag-with-digest",
		reason:     "A chart's tag field may carry a digest, and the two together parse as a reference.",
		when:       func(s shape) bool { return s.hasDigest() && s.nameIsTag() },
		likelihood: noImage,
		example:    "v1.2@" + exampleDigest,
	},
	{
		name:       "digest",
		reason:     "Nothing but an image is written with a digest after an @.",
		when:       shape.hasDigest,
		likelihood: unmistakable,
		example:    "shop@" + exampleDigest,
	},
	{
		name:       "no-letters",
		reason:     "Times, ratios and networks parse as references.",
		when:       func(s shape) bool { return !strings.ContainsFunc(path.Base(s.name), isLowerRune) },
		likelihood: noImage,
		example:    "10.0.0.0/16",
	},
	{
		name:       "file",
		reason:     "Pictures and disks are called images too. Only a tag on a registry outweighs a file's ending.",
		when:       shape.isFile,
		likelihood: noImage,
		example:    "static/logo.png",
	},
	{
		name:       "source-code",
		reason:     "These hosts serve code, or name Kubernetes labels, and are no registries.",
		when:       func(s shape) bool { return codeHost.MatchString(s.ref.Host) },
		likelihood: noImage,
		example:    "github.com/acme/shop",
	},
	{
		name:       "media-type",
		reason:     "A media type has the two parts of a name on Docker Hub.",
		when:       shape.isMediaType,
		likelihood: noImage,
		example:    "image/png",
	},
	{
		name:       "platform",
		reason:     "So has a platform, and lists of images give one beside each name.",
		when:       func(s shape) bool { return platformName.MatchString(s.text) },
		likelihood: noImage,
		example:    "linux/amd64",
	},
	{
		name:       "reserved-name",
		reason:     "What follows sha256: is a digest, and what follows localhost: is a port.",
		when:       func(s shape) bool { return s.name == "sha256" || s.name == "localhost" },
		likelihood: noImage,
		example:    "localhost:8080",
	},
	{
		name:       "taint",
		reason:     "A node's taint is written KEY:EFFECT.",
		when:       func(s shape) bool { return taintEffects[s.ref.Tag] },
		likelihood: noImage,
		example:    "example.com/gpu:NoSchedule",
	},
	{
		name:       "host-and-port",
		reason:     "A dotted name before a number is an address.",
		when:       shape.isHostAndPort,
		likelihood: noImage,
		example:    "db.example.com:5432",
	},
	{
		name:       "tag-on-registry",
		reason:     "A registry's host and a tag leave no doubt.",
		when:       func(s shape) bool { return s.hasTag() && onRegistry(s.text) },
		likelihood: unmistakable,
		example:    "quay.io/acme/shop:blue",
	},
	{
		name:       "path-with-version",
		reason:     "Few other things are a path, a colon and a version.",
		when:       func(s shape) bool { return s.hasPath() && s.tagIsVersion() },
		likelihood: unmistakable,
		example:    "acme/shop:v1.2",
	},
	{
		name:       "well-known-with-version",
		reason:     "An official image needs no path. A plain number after it may still be a port.",
		when:       func(s shape) bool { return wellKnown[s.name] && s.tagIsVersionOrVariant() },
		likelihood: unmistakable,
		example:    "postgres:16-alpine",
	},
	{
		name:       "any-tag",
		reason:     "Roles, selectors and addresses are written NAME:WORD too, so the key must confirm it.",
		when:       shape.hasTag,
		likelihood: plausible,
		example:    "shop:blue",
	},
	{
		name:       "host-and-path",
		reason:     "With no tag, it may as well be a URL that lacks its scheme, or an API's name.",
		when:       func(s shape) bool { return hasHost(s.name) },
		likelihood: plausible,
		example:    "example.com/acme/shop",
	},
	{
		name:       "two-parts",
		reason:     "A name on Docker Hub has two parts. With more it is a path, or a cloud's machine image.",
		when:       func(s shape) bool { return strings.Count(s.name, "/") == 1 },
		likelihood: twoParts,
		example:    "acme/shop",
	},
	{
		name:       "well-known",
		reason:     "An official image's first part, library, goes unwritten.",
		when:       func(s shape) bool { return wellKnown[s.name] },
		likelihood: twoParts,
		example:    "busybox",
	},
	{
		name:       "one-word",
		reason:     "Any word may be the last part of an image's name.",
		when:       func(s shape) bool { return !s.hasPath() },
		likelihood: bareWord,
		example:    "shop",
	},
}

// imageLikelihood returns how much a text alone looks like an image.
func imageLikelihood(text string) likelihood {
	// Most long texts end here, which spares them the parser.
	if len(text) > maxReference || strings.ContainsAny(text, " \n=,") {
		return noImage
	}
	parsed, err := ref.Parse(text)
	if err != nil {
		return noImage
	}
	s := shape{text: text, ref: parsed, name: source.Repository(text)}
	for i := range shapeRules {
		if shapeRules[i].when(s) {
			return shapeRules[i].likelihood
		}
	}
	return noImage
}

var (
	fileEndings = newWordSet(`.png .jpg .jpeg .gif .svg .ico .webp .iso .img .qcow2 .raw .vhd .vhdx .vmdk .ova
		.tar .gz .tgz .xz .zip .yaml .yml .json .toml .conf .txt .sh .go .py .js .java .html .md .git .sock`)
	floatingTags = newWordSet("latest stable main master nightly edge canary dev devel")
	taintEffects = newWordSet("NoSchedule PreferNoSchedule NoExecute")
	mediaTypes   = newWordSet("image application text")

	versionTag = regexp.MustCompile(`^(?:[A-Za-z]+[-_.]?)?\d+\.\d+|^v\d+$`) // 1.2, release-1.2, v1
	variantTag = regexp.MustCompile(`^\d{1,3}-[a-z]`)                       // 12-alpine

	platformName = regexp.MustCompile(
		`^(?:linux|windows|darwin)/(?:amd64|arm|386|ppc|s390|riscv|mips|loong|x86)[\w/]*$`)
)

func isLowerRune(r rune) bool { return 'a' <= r && r <= 'z' }

func isVersion(tag string) bool { return versionTag.MatchString(tag) || floatingTags[tag] }

func (s shape) hasDigest() bool { return s.ref.Digest != "" }
func (s shape) hasPath() bool   { return strings.Contains(s.name, "/") }

// hasTag reports whether a tag is written, as against the implied "latest". The rules for digests come first.
func (s shape) hasTag() bool { return s.name != s.text }

func (s shape) nameIsTag() bool    { return !s.hasPath() && isVersion(s.name) }
func (s shape) tagIsVersion() bool { return s.hasTag() && isVersion(s.ref.Tag) }

func (s shape) tagIsVersionOrVariant() bool {
	return s.tagIsVersion() || variantTag.MatchString(s.ref.Tag)
}

func (s shape) isFile() bool {
	if !fileEndings[path.Ext(s.name)] {
		return false
	}
	hasRealTag := s.hasTag() && !portLike.MatchString(s.ref.Tag)
	return !hasRealTag || !onRegistry(s.text)
}

func (s shape) isMediaType() bool {
	first, _, _ := strings.Cut(s.name, "/")
	return mediaTypes[first] && !s.hasTag()
}

func (s shape) isHostAndPort() bool {
	isHost := !s.hasPath() && strings.Contains(s.name, ".")
	isPort := s.hasTag() && strings.Trim(s.ref.Tag, "0123456789") == ""
	return isHost && isPort
}
