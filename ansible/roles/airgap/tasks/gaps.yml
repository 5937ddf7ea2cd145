---
# Only airgap knows which gaps a later bundle has closed, and what a glob accepts. It is given the records, so that
# it does not read the bundles themselves.
- name: Ask airgap about the bundles' gaps
  block:
    - name: Make a folder for the records
      ansible.builtin.tempfile:
        state: directory
      register: _airgap_gap_folder
      changed_when: false

    - name: Write the records
      ansible.builtin.copy:
        content: "{{ item.stdout }}\n"
        dest: "{{ _airgap_gap_folder.path }}/record-{{ _airgap_index + 1 }}.json"
        mode: "0600"
      loop: "{{ _airgap_records.results }}"
      loop_control:
        index_var: _airgap_index
        label: "{{ item.item }}"
      changed_when: false
      diff: false

    - name: Check the records
      ansible.builtin.command:
        argv: >-
          {{ [airgap_controller_binary, 'check', '--config=none', '--json'] + _airgap_gap_flags
             + ['--bundle=' ~ _airgap_gap_folder.path ~ '/record-']
               | product(range(1, _airgap_bundles | length + 1), ['.json']) | map('join') | list }}
      register: _airgap_gaps
      changed_when: false
      # Other problems, such as a base that was loaded earlier, are for load to judge.
      failed_when: not _airgap_gaps.stdout.startswith('{') or 'problems' not in _airgap_gaps.stdout | from_json

    - name: Stop before anything is changed
      ansible.builtin.fail:
        msg: >-
          {{ item.message }}: {{ item.fix }}.
          To accept this gap, add {{ item.code }}:{{ item.file | default('*') }} to airgap_accept_gaps.
      loop: "{{ (_airgap_gaps.stdout | from_json).gaps | default([]) }}"
      loop_control:
        label: "{{ item.code }}"
      when: not item.accepted | default(false)
  always:
    - name: Remove the records
      ansible.builtin.file:
        path: "{{ _airgap_gap_folder.path }}"
        state: absent
      when: _airgap_gap_folder.path is defined
      changed_when: false
      diff: false
