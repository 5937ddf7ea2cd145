package fields

// classifyValue decides what a single value is, by its key, its shape and its neighbours.
func classifyValue(c *candidate) { applyFirst(valueRules, c) }

// valueRules are tried in order, and the first that applies decides. A value that none fits is no image.
// A rule ends in one of four ways: ignore, a gap, listAsWritten, or a search for the image's other parts.
var valueRules = []searchRule[*candidate]{
	{
		name:    "build-output",
		reason:  "A build pushes this image, so it need not exist yet.",
		when:    (*candidate).isBuildOutput,
		then:    ignore[*candidate],
		example: example{input: `args: ["--destination=quay.io/acme/shop:1.2"]`},
	},
	{
		name:    "image-url",
		reason:  "docker:// is always an image. oci:// is one if it has a tag and its key does not speak of a chart.",
		when:    (*candidate).isImageURL,
		then:    (*candidate).listURL,
		example: example{input: `source: docker://quay.io/acme/disk:1.2`, image: "quay.io/acme/disk:1.2"},
	},
	{
		name:    "other-url",
		reason:  "This is the address of a chart or an artifact, which its controller fetches.",
		when:    func(c *candidate) bool { return c.scheme != "" },
		then:    ignore[*candidate],
		example: example{input: `image: oci://quay.io/acme/${NAME}`},
	},
	{
		name:    "parameter-handed-on",
		reason:  "A missing value is reported once, where a container uses it.",
		when:    func(c *candidate) bool { return c.awaitsFilling() && c.handsParameterOn() },
		then:    ignore[*candidate],
		example: example{input: `params: [{name: image, value: $(params.builder)}]`},
	},
	{
		name:    "placeholder",
		reason:  "The name cannot be known. That matters only where the key promises an image.",
		when:    (*candidate).awaitsFilling,
		then:    (*candidate).reportPlaceholder,
		example: example{input: `image: ${SHOP_IMAGE}`, gap: `"${SHOP_IMAGE}" is a placeholder`},
	},
	{
		name:    "mistyped-image",
		reason:  "The key promises an image and the value tries to be one, so silence would hide a fault.",
		when:    (*candidate).isMistypedImage,
		then:    func(c *candidate) { c.gapInvalid(c.piece, c.parseError()) },
		example: example{input: `image: acme/Shop:1.2`, gap: "so it is not listed"},
	},
	{
		name:    "tag-without-repository",
		reason:  "These values choose the tag of an image that only the chart or operator can name.",
		when:    (*candidate).isTagWithoutRepository,
		then:    func(c *candidate) { c.gapNoRepository(c.piece) },
		example: example{input: `image: {tag: "1.2"}`, gap: "a tag and no repository"},
	},
	{
		name:    "start-of-name",
		reason:  "A registry, an owner or a prefix is no image. The name that it belongs to takes it in.",
		when:    (*candidate).isStartOfName,
		then:    ignore[*candidate],
		example: example{input: `imageRegistry: quay.io/acme`},
	},
	{
		name:   "repository-key",
		reason: "Charts write an image as a repository and a tag. The repository alone may not look like an image.",
		when:   func(c *candidate) bool { return c.role == repositoryRole },
		then:   classifyRepository,
		example: example{
			input: `proxy: {repository: acme/proxy, tag: "1.2"}`,
			image: "docker.io/acme/proxy:1.2",
		},
	},
	{
		name:    "no-image-shape",
		reason:  "No key makes an image of a file, a path or a number.",
		when:    func(c *candidate) bool { return c.likelihood == noImage },
		then:    ignore[*candidate],
		example: example{input: `image: static/logo.png`},
	},
	{
		name:   "image-key",
		reason: "The key says that the value is an image, or the main part of one.",
		when:   func(c *candidate) bool { return c.role == imageRole },
		then:   assembleAroundName,
		example: example{
			input:   `{kind: Shop, spec: {image: shop, command: [serve]}}`,
			image:   "docker.io/library/shop:latest",
			certain: true,
		},
	},
	{
		name:    "name-in-image-map",
		reason:  "Some charts say name where others say repository.",
		when:    (*candidate).isNameInImageMap,
		then:    assembleAroundName,
		example: example{input: `image: {name: acme/shop, tag: "1.2"}`, image: "docker.io/acme/shop:1.2"},
	},
	{
		name:    "unmistakable",
		reason:  "Operators keep images under keys of every name, so a clear shape is believed anywhere.",
		when:    (*candidate).isUnmistakable,
		then:    (*candidate).listAsWritten,
		example: example{input: `proxy: quay.io/acme/proxy:1.2`, image: "quay.io/acme/proxy:1.2"},
	},
	{
		name:    "image-despite-key",
		reason:  "IMAGE_CACHE may be a setting about images, or the image of a cache. A tagged name settles it.",
		when:    func(c *candidate) bool { return c.aboutImage && c.isTaggedName() },
		then:    (*candidate).listAsWritten,
		example: example{input: `IMAGE_CACHE: redis:7`, image: "docker.io/library/redis:7"},
	},
	{
		name:    "setting-about-image",
		reason:  "The key names a stream, a secret, a policy or the like.",
		when:    func(c *candidate) bool { return c.aboutImage },
		then:    ignore[*candidate],
		example: example{input: `imageStream: shop:blue`},
	},
	{
		name:    "end-of-name",
		reason:  "A tag, a version or a digest is no image. The name that it belongs to takes it in.",
		when:    func(c *candidate) bool { return c.isTagOrVersion() || c.role == digestRole },
		then:    ignore[*candidate],
		example: example{input: `imageVersion: channel:blue`},
	},
	{
		name:    "service-address",
		reason:  "One word and a port is how a service is reached.",
		when:    func(c *candidate) bool { return isAddress(c.value) },
		then:    ignore[*candidate],
		example: example{input: `image: {cacheRegistry: quay.io, cache: "redis:6379"}`},
	},
	{
		name:    "plausible-near-image",
		reason:  "The word image in the key, or above it, confirms a name with a tag or on a registry.",
		when:    func(c *candidate) bool { return c.nearImageWord() && c.hasTagOrRegistry() },
		then:    assembleAroundName,
		example: example{input: `images: {proxy: "proxy:blue"}`, image: "docker.io/library/proxy:blue"},
	},
	{
		name:    "hub-name-among-images",
		reason:  "In a map or list of images, even a name with no host and no tag is one.",
		when:    (*candidate).isHubNameAmongImages,
		then:    assembleAroundName,
		example: example{input: `images: {proxy: acme/proxy}`, image: "docker.io/acme/proxy:latest"},
	},
	{
		name:   "container-key",
		reason: "Some operators say container for image.",
		when: func(c *candidate) bool {
			return c.isUntaggedOnRegistry() && lastWord(splitWords(c.name)) == "container"
		},
		then:    assembleAroundName,
		example: example{input: `proxyContainer: quay.io/acme/proxy`, image: "quay.io/acme/proxy:latest"},
	},
	{
		name:    "untagged-under-other-key",
		reason:  "It may be an image, a prefix or a chart, so the user is told and nothing is guessed.",
		when:    func(c *candidate) bool { return c.isUntaggedOnRegistry() && !isForeign(c.name) },
		then:    func(c *candidate) { c.gapUnconfirmedName(c.piece, c.value) },
		example: example{input: `proxy: quay.io/acme/proxy`, gap: "looks like an image with no tag"},
	},
}

func (c *candidate) listAsWritten() { c.list(c.pieces) }

func (c *candidate) listURL() {
	c.piece = c.afterScheme()
	c.kind = urlEntry
	c.list([]piece{c.piece})
}

func (c *candidate) reportPlaceholder() {
	if c.expectsImage() {
		c.gapPlaceholder(c.piece, c.text)
	}
}
