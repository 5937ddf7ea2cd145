---
_airgap_dry_run: "{{ ansible_check_mode or _airgap_probe is skipped }}"
_airgap_bundles: "{{ [airgap_bundle] if airgap_bundle is string else airgap_bundle }}"
_airgap_host: "{{ airgap_registry.split('/')[0] }}"
_airgap_port: "{{ _airgap_host.split(']')[-1].partition(':')[2] or (80 if airgap_plain_http | bool else 443) }}"
_airgap_top: "{{ airgap_root.rstrip('/') }}"
_airgap_state: "{{ _airgap_top }}/var/lib/airgap"

# The files of the bundles, by their names on the serving host. A volume keeps its number.
_airgap_served_files: >-
  {%- set files = {} -%}
  {%- for result in _airgap_records.results -%}
    {%- set name = 'bundle-' ~ loop.index ~ '.tar' -%}
    {%- for volume in (result.stdout | from_json).volumes | default([]) -%}
      {%- set _ = files.update({name ~ (volume | splitext)[1]: volume}) -%}
    {%- else -%}
      {%- set _ = files.update({name: result.item}) -%}
    {%- endfor -%}
  {%- endfor -%}
  {{ files }}

# A dry run may not install anything, so it works from a temporary folder where the node's copies are out of date.
_airgap_inputs: "{{ _airgap_scratch.path | default(_airgap_state) }}"
_airgap_program: "{{ _airgap_scratch.path | default(_airgap_top ~ '/usr/local/bin') }}/airgap"

_airgap_mapping_flags: >-
  {{ ['--registry=' ~ airgap_registry, '--layout=' ~ airgap_layout]
     + airgap_map | map('regex_replace', '^', '--map=') | list }}
_airgap_key_flags: >-
  {{ airgap_keys | map('expanduser') | map('regex_replace', '^', '--key=') | list
     + airgap_required_keys | map('expanduser') | map('regex_replace', '^', '--require-key=') | list }}
_airgap_gap_flags: "{{ airgap_accept_gaps | map('regex_replace', '^', '--accept-gap=') | list }}"
_airgap_record_flags: >-
  {{ ['--bundle=' ~ _airgap_inputs ~ '/record-'] | product(range(1, _airgap_bundles | length + 1), ['.json'])
     | map('join') | list }}
_airgap_config_command: >-
  {{ [_airgap_program, 'config', airgap_runtime.split('@')[0], '--json', '--root=' ~ airgap_root]
     + _airgap_mapping_flags + _airgap_record_flags
     + (['--runtime=' ~ airgap_runtime] if '@' in airgap_runtime else [])
     + (['--plain-http'] if airgap_plain_http | bool else [])
     + (['--ca-file=' ~ _airgap_inputs ~ '/ca.crt'] if airgap_ca_file else [])
     + (['--pull-authfile=' ~ _airgap_inputs ~ '/pull-auth.json'] if airgap_pull_authfile else [])
     + (['--pause-image=' ~ airgap_pause_image] if airgap_pause_image else []) }}

_airgap_units:
  crio: [crio.service]
  containerd: [containerd.service]
  k3s: [k3s.service, k3s-agent.service]
  rke2: [rke2-server.service, rke2-agent.service]
# These leave a stopped service stopped.
_airgap_verbs:
  reload: reload-or-try-restart
  restart: try-restart
