package fields

import "testing"

func TestWhatConfirmsAnImage(t *testing.T) {
	for input, want := range map[string]bool{
		`workerImage: acme/worker:1.2`:                             true,
		`images: {worker: "acme/worker:1.2"}`:                      true,
		`sidecar: acme/worker:1.2`:                                 true,
		`worker: {repository: acme/worker, tag: "1.2"}`:            true,
		`worker: quay.io/acme/worker:1.2`:                          true,
		`script: "docker pull acme/worker:1.2"`:                    true,
		`script: "podman run --rm \\\n -e A=b acme/worker:1.2"`:    true,
		`command: [crictl, pull, "acme/worker:1.2"]`:               true,
		`{command: [ctr], args: [image, pull, "acme/worker:1.2"]}`: true,

		`MODEL: meta/llama3:3.1`:                             false,
		`MODEL: hf.co/meta/llama3:3.1`:                       false,
		`args: [--model, "meta/llama3:3.1"]`:                 false,
		`command: [ollama, pull, "meta/llama3:3.1"]`:         false,
		`script: "docker run -e MODEL=meta/llama3:3.1 x"`:    false,
		`script: "docker pull x && ollama run a/llama3:3.1"`: false,
	} {
		findings := search(t, input).Findings
		if len(findings) != 1 || findings[0].Unconfirmed == want {
			t.Errorf("%s: want one finding that is confirmed: %v", input, want)
		}
	}
}

func TestASecretIsNoImage(t *testing.T) {
	for _, input := range []string{
		`password: tr0ub4dor/horse:3.14`,
		`password: quay.io/tr0ub4dor/horse:3.14`,
		`password: correct tr0ub4dor/horse:3.14`,
		`image: {pullPassword: "tr0ub4dor/horse:3.14"}`,
		`IMAGE_PULL_TOKEN: tr0ub4dor/horse:3.14`,
		`tokens: ["tr0ub4dor/horse:3.14"]`,
		`adminKey: tr0ub4dor/horse:3.14`,
		`env: [{name: DB_PASS, value: "tr0ub4dor/horse:3.14"}]`,
		`args: [--client-secret, "tr0ub4dor/horse:3.14"]`,
		`args: ["--set=db.password=tr0ub4dor/horse:3.14"]`,
		`script: "docker login -u me -p tr0ub4dor/horse:3.14"`,
		`{kind: Secret, stringData: {db: "tr0ub.4dor/horse:3.14"}}`,
		`{kind: Secret, data: {db: dHIwdWI0ZG9yL2hvcnNlOjMuMTQ=}}`,
		`{kind: Secret, stringData: {app.yaml: "db: tr0ub4dor/horse:3.14\n"}}`,
	} {
		if got := summarize(search(t, input)); len(got.images)+len(got.warnings) > 0 {
			t.Errorf("%s gives %q", input, got)
		}
	}
}

func TestAnImageNearSecretsIsFound(t *testing.T) {
	for _, input := range []string{
		`{kind: Secret, stringData: {helperImage: "acme/helper:1.2"}}`,
		`{kind: Secret, stringData: {helper: "quay.io/acme/helper:1.2"}}`,
		`auth: quay.io/acme/auth:1.2`,
		`auth: {image: "acme/auth:1.2"}`,
		`images: {token: "acme/token:1.2"}`,
		`RELATED_IMAGE_AUTH: acme/auth:1.2`,
	} {
		if got := summarize(search(t, input)); len(got.images) != 1 {
			t.Errorf("%s gives %q", input, got)
		}
	}
}

func TestARepositoryWithAParameterIsJoinedWhole(t *testing.T) {
	got := summarize(search(t, `
kind: Template
parameters: [{name: ORG, value: acme}]
objects: [{image: {repository: "quay.io/${ORG}", name: shop, tag: "1.2"}}]`))
	if want := describeImage("quay.io/acme/shop:1.2", false); len(got.images) != 1 || got.images[0] != want {
		t.Errorf("got %q, want %s", got, want)
	}
}

func TestAProgramsCallsAreNoImages(t *testing.T) {
	const program = `config.py: |
  image = get_config("singleuser.image.name")
  if image:
      tag = get_config("singleuser.image.tag")
      image = f"{image}:{tag}"
  helper_image = f"quay.io/acme/helper:1.2"
`
	findings := search(t, program).Findings
	if len(findings) != 1 || findings[0].Spelling != "quay.io/acme/helper:1.2" {
		t.Errorf("got %q", summarize(search(t, program)).images)
	}
}
