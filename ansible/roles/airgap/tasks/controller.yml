---
- name: Read the bundles and fill the registry
  delegate_to: localhost
  run_once: true # noqa: run-once[task]
  become: false
  check_mode: false
  vars:
    ansible_become: false
  block:
    - name: Check each bundle's signatures and read its record, which is all that nodes need of it
      ansible.builtin.command:
        argv: "{{ [airgap_controller_binary, 'inspect', '--json'] + _airgap_key_flags + ['--', item] }}"
      loop: "{{ _airgap_bundles }}"
      register: _airgap_records
      changed_when: false

    - name: See that no gap is open
      ansible.builtin.import_tasks: gaps.yml
      when: _airgap_records.results | map(attribute='stdout') | map('from_json') | selectattr('gaps', 'defined') | list | length > 0

    - name: Load the bundles into the registry
      ansible.builtin.command:
        argv: >-
          {{ [airgap_controller_binary, 'load', '--json'] + _airgap_mapping_flags + _airgap_key_flags
             + (['--dry-run'] if _airgap_dry_run else [])
             + (['--plain-http'] if airgap_plain_http | bool else [])
             + (['--ca-file=' ~ airgap_ca_file | expanduser] if airgap_ca_file else [])
             + (['--authfile=' ~ airgap_authfile | expanduser] if airgap_authfile else [])
             + ['--'] + _airgap_bundles }}
      register: _airgap_loaded
      when: airgap_load | bool and not airgap_serve_host
      changed_when: _airgap_loaded.rc == 0 and (_airgap_loaded.stdout | from_json).changed
