---
argument_specs:
  main:
    short_description: Prepare nodes for an install with no internet
    description:
      - Loads a bundle into the site's registry, or serves it from one host.
      - Points each node's container runtime at that registry, and checks that the node can start a pod.
      - Files are on the controller, and a relative path starts at the playbook's folder.
    options:
      airgap_binary:
        type: str
        required: true
        description: The airgap program to copy to the node. Set it for each host where processors differ.
      airgap_controller_binary:
        type: str
        description: The airgap program that runs on the controller. By default it is airgap_binary.
      airgap_bundle:
        type: raw
        required: true
        description: The bundle, or a list of bundles with the oldest first.
      airgap_registry:
        type: str
        required: true
        description: The site's registry, as HOST[:PORT][/PREFIX].
      airgap_layout:
        type: str
        default: host
        choices: [host, path, flat]
        description: How source names become names in the registry.
      airgap_map:
        type: list
        elements: str
        default: []
        description: Overrides of the layout, each as FROM=TO.
      airgap_plain_http:
        type: bool
        default: false
        description: The registry has no TLS.
      airgap_ca_file:
        type: str
        default: ""
        description: The CA that signed the registry's certificate.
      airgap_authfile:
        type: str
        default: ""
        description: An auth file with the login that may push. It stays on the controller.
      airgap_pull_authfile:
        type: str
        default: ""
        description: An auth file with a login that may only pull. Nodes get its entries for the registry and no others.
      airgap_keys:
        type: list
        elements: str
        default: []
        description: Files of public keys, as for --key. One of them must have signed each bundle.
      airgap_required_keys:
        type: list
        elements: str
        default: []
        description: Files of public keys, as for --require-key. All of them must have signed each bundle.
      airgap_accept_gaps:
        type: list
        elements: str
        default: []
        description: Globs of the bundles' gaps to accept, as for --accept-gap. Any other open gap fails the play.
      airgap_load:
        type: bool
        default: true
        description: Load the bundle into the registry. It is not done with airgap_serve_host.
      airgap_serve_host:
        type: str
        default: ""
        description: The host of the play that gets the bundle and runs airgap serve as the site's registry.
      airgap_serve_cert:
        type: str
        default: ""
        description: The certificate for airgap serve. It is needed unless airgap_plain_http is set.
      airgap_serve_key:
        type: str
        default: ""
        description: The key of airgap_serve_cert.
      airgap_runtime:
        type: str
        default: auto
        description: >-
          One of crio, containerd, k3s and rke2, perhaps with @VERSION; auto to detect it;
          or none for a host that is no node.
      airgap_pause_image:
        type: str
        default: ""
        description: The pause image to set, where the bundle has several.
      airgap_root:
        type: str
        default: /
        description: The folder that stands for the node's /. Nothing is written outside it.
      airgap_restart:
        type: bool
        description: Reload or restart a running service when its files change. By default only if airgap_root is /.
      airgap_check:
        type: bool
        default: true
        description: Run airgap check --node, and fail on a problem.
      airgap_service_cidr:
        type: str
        default: ""
        description: The cluster's service range, if it is not the usual one.
