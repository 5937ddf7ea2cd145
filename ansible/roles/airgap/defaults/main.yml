---
airgap_controller_binary: "{{ airgap_binary }}"
airgap_layout: host
airgap_map: []
airgap_plain_http: false
airgap_ca_file: ""
airgap_authfile: ""
airgap_pull_authfile: ""
airgap_keys: []
airgap_required_keys: []
airgap_accept_gaps: []
airgap_load: true
airgap_serve_host: ""
airgap_serve_cert: ""
airgap_serve_key: ""
airgap_runtime: auto
airgap_pause_image: ""
airgap_root: /
airgap_restart: "{{ airgap_root == '/' }}"
airgap_check: true
airgap_service_cidr: ""
