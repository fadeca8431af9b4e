context:
  version: ${{ load_from_file("../../Cargo.toml").workspace.package.version }}

package:
  name: cuda-shim
  version: ${{ version }}

source:
  path: ../..

build:
  skip: not linux
  script: build.sh

requirements:
  build:
    - ${{ compiler('c') }}
    - ${{ compiler('rust') }}
    - ${{ stdlib('c') }}

tests:
  - script: cuda-shim --version

about:
  summary: Makes CUDA findable, so that unmodified projects build against one coherent release
  license: MIT
  license_file: [LICENSE, LICENSE-DEPENDENCIES]
