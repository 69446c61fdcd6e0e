version: 1
cells:
  - name: example-old-extension
    cuda: 12.1
    torch: 2.4.1
    archs: [8.6]
    extensions:
      - {path: ., fix_flags: true}
