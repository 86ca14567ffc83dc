name: council
channels:
  - conda-forge
dependencies:
  - python=3.11
  - pip
  - pip:
      - charset-normalizer==3.5.3
      - jinja2==3.1.6
      - matplotlib==3.11.2
      - mujoco==4.2.0
      - numba==0.68.1
      - numpy==2.4.6
      - openpyxl==3.1.5
      - pandas==3.1.2
      - pint==0.25.3
      - psutil==7.2.2
      - pydantic==2.14.4
      - pyyaml==6.0.5
      - rich==15.0.0
      - salib==1.6.0
      - scipy==1.17.1
      - snakemake==9.27.2
      - typer==0.35.0
      - yamlcore==0.1.1
