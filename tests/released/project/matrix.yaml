version: 1
repository: released
x-small: &small {cuda: 12.1, torch: 2.4.0}
cells:
  - {cuda: 12.1, torch: 2.4.1}
  - {cuda: 11.8, torch: 2.5.1, python: [3.10, 3.11]}
  - <<: *small
    name: packages
    gpus: [RTX 3070]
    packages: ["numpy<2", rich]
    apt: [libglm-dev]
    env: {WANDB_MODE: offline}
    features: [gl, npp]
    refresh: 2
  - <<: *small
    name: extensions
    archs: [8.6]
    extensions:
      - {path: ./ops, fix_flags: true, env: {MAX_JOBS: "2"}, requires: [rich]}
      - scatter==2.1.2
      - {git: "https://git.example.org/lab/kernels.git", ref: v1, subdirectory: bindings}
exclude:
  - {python: 3.11}
