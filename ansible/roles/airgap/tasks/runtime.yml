---
- name: Work out the changes to the runtime's files
  ansible.builtin.command:
    argv: "{{ _airgap_config_command + ['--dry-run'] }}"
  register: _airgap_planned
  check_mode: false
  changed_when: _airgap_dry_run and _airgap_planned.rc == 0 and (_airgap_planned.stdout | from_json).changed
  failed_when: false

- name: Stop if the runtime cannot be configured
  ansible.builtin.fail:
    msg: >-
      {{ _airgap_planned.stderr | default(_airgap_planned.msg, true) }}
      {{ '(airgap_runtime is auto; set it to name the runtime, or to none for a host that is no node)' if airgap_runtime == 'auto' else '' }}
  when: _airgap_planned.rc | default(1) != 0

- name: Look for a reload or restart that an earlier run did not get to
  ansible.builtin.stat:
    path: "{{ _airgap_state }}/needs-{{ item }}"
  loop: "{{ _airgap_verbs | list }}"
  register: _airgap_reminders

- name: Act on the result
  vars:
    _airgap_config: "{{ _airgap_planned.stdout | from_json }}"
    _airgap_needs: "{{ [_airgap_config.action] + _airgap_reminders.results | selectattr('stat.exists') | map(attribute='item') | list }}"
    _airgap_action: "{{ 'restart' if 'restart' in _airgap_needs else 'reload' if 'reload' in _airgap_needs else 'none' }}"
  block:
    - name: Leave a reminder, in case this run ends between the change and the restart
      ansible.builtin.copy:
        content: ""
        dest: "{{ _airgap_state }}/needs-{{ _airgap_action }}"
        mode: "0644"
      when: airgap_restart | bool and _airgap_action != 'none' and not _airgap_dry_run
      diff: false

    - name: Point the runtime at the registry
      ansible.builtin.command:
        argv: "{{ _airgap_config_command }}"
      when: _airgap_config.changed and not _airgap_dry_run
      changed_when: true

    - name: Show the changes to the runtime's files, with logins hidden
      ansible.builtin.debug:
        msg: "{{ (_airgap_config.files | selectattr('changed') | map(attribute='diff') | select('defined') | join).splitlines() }}"
      when: ansible_diff_mode and _airgap_config.changed

    - name: Show the warnings
      ansible.builtin.debug:
        msg: "{{ _airgap_config.warnings }}"
      when: _airgap_config.warnings is defined

    - name: Reload or restart the runtime, if it is running
      ansible.builtin.command:
        argv: [systemctl, "{{ _airgap_verbs[_airgap_action] }}", "{{ item }}"]
      loop: "{{ _airgap_units[_airgap_config.runtime] }}"
      when: airgap_restart | bool and _airgap_action != 'none'
      register: _airgap_restarted
      # systemctl exits 5 for a unit that is not installed.
      failed_when: _airgap_restarted.rc | default(0) not in [0, 5]
      changed_when: _airgap_restarted.rc | default(0) == 0

    - name: Remove the reminders
      ansible.builtin.file:
        path: "{{ _airgap_state }}/needs-{{ item }}"
        state: absent
      loop: "{{ _airgap_verbs | list }}"
      when: airgap_restart | bool and item in _airgap_needs
      diff: false

    - name: Say what the runtime still needs
      ansible.builtin.debug:
        msg: "{{ _airgap_config.runtime }} needs a {{ _airgap_action }} before it uses the new files"
      when: (_airgap_dry_run or not airgap_restart | bool) and _airgap_action != 'none'

    # In a dry run, a node is judged only if the real run would leave it and the registry as they are.
    - name: Check that the node can start a pod
      ansible.builtin.command:
        argv: >-
          {{ [_airgap_program, 'check', '--node', '--root=' ~ airgap_root,
              '--runtime=' ~ (airgap_runtime if '@' in airgap_runtime else _airgap_config.runtime)]
             + _airgap_mapping_flags + _airgap_record_flags + _airgap_gap_flags
             + (['--service-cidr=' ~ airgap_service_cidr] if airgap_service_cidr else []) }}
      when:
        - airgap_check | bool
        - not _airgap_dry_run or not (_airgap_config.changed or _airgap_loaded is changed or _airgap_scratch.path is defined)
      register: _airgap_checked
      check_mode: false
      changed_when: false
      failed_when: false

    - name: Stop before the installer does
      ansible.builtin.fail:
        msg: "{{ [_airgap_checked.stdout, _airgap_checked.stderr, _airgap_checked.msg] | select('defined') | select | join('\n') }}"
      when: _airgap_checked is not skipped and _airgap_checked.rc | default(1) != 0
