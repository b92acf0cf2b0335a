name: crisisops
channels:
  - conda-forge
dependencies:
  - python=3.11
  - pip
  - pip:
      - --constraint requirements.txt
      - --editable .[lab,bench]
