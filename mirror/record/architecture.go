package record

import "slices"

// architecture is a family of processors, with the names that it goes by.
type architecture struct {
	// name is the one that images use.
	name string
	// kernelName is the one that uname prints, where releases are named after that instead.
	kernelName string
	// aliases are further spellings, such as Debian's, each with the variant that it implies.
	aliases map[string]string
	// baseVariant is the variant of a platform that states none.
	baseVariant string
}

var architectures = []architecture{
	{name: "amd64", kernelName: "x86_64", aliases: map[string]string{"x86-64": ""}, baseVariant: "v1"},
	{name: "arm64", kernelName: "aarch64", baseVariant: "v8"},
	{name: "arm", aliases: map[string]string{"armhf": "v7", "armel": "v6"}, baseVariant: "v7"},
	{name: "386", aliases: map[string]string{"i386": ""}},
	{name: "ppc64le", aliases: map[string]string{"ppc64el": ""}},
	{name: "ppc64"},
	{name: "s390x"},
	{name: "riscv64"},
	{name: "loong64"},
	{name: "mips"},
	{name: "mipsle"},
	{name: "mips64"},
	{name: "mips64le"},
	{name: "wasm"},
}

// KernelArchitecture returns x86_64 for amd64 and aarch64 for arm64, as uname and the tags of OpenShift's releases
// spell them. It returns any other name as it is.
func KernelArchitecture(name string) string {
	known, _ := findArchitecture(name)
	if known.kernelName == "" {
		return name
	}
	return known.kernelName
}

// findArchitecture looks an architecture up by any of its names.
func findArchitecture(name string) (architecture, bool) {
	i := slices.IndexFunc(architectures, func(a architecture) bool { return a.isCalled(name) })
	if i < 0 {
		return architecture{}, false
	}
	return architectures[i], true
}

func (a architecture) isCalled(name string) bool {
	if name == "" {
		return false
	}
	_, isAlias := a.aliases[name]
	return isAlias || name == a.name || name == a.kernelName
}
