# The jobs' environment under `--sdm conda`: pyproject.toml's libraries, at the versions of constraints.txt.
# Snakemake copies this file before it reads it, so it cannot refer to those two; a test keeps them in step.
# It holds neither wisecrack nor Snakemake. A job imports both from the process that planned it.
channels: [conda-forge]
variables: {PYTHONNOUSERSITE: "1"}
dependencies:
  - python=3.11
  - pip
  - pip:
      - accelerate==1.16.0
      - bm25s==0.3.18
      - click==8.5.1
      - filelock==4.7.0
      - gdown==7.0.1
      - httpx2==2.18.4
      - huggingface-hub==2.9.0
      - icu4py==1.2.0
      - jinja2==3.1.6
      - matplotlib==3.11.2
      - nltk==3.10.4
      - numpy==2.4.6
      - openai==3.77.0
      - peft==0.22.0
      - pillow==13.0.0
      - pillow-heif==1.9.0
      - platformdirs==4.16.0
      - polars==2.2.0
      - protobuf==7.37.1
      - psutil==7.2.2
      - pyarrow==27.0.0
      - pydantic==2.14.4
      - pyyaml==6.0.5
      - regex==2027.1.3
      - rich==15.0.0
      - safetensors==0.8.0
      - scikit-image==0.26.0
      - scipy==1.17.1
      - sentencepiece==0.2.3
      - starlette==1.11.2
      - tenacity==9.2.1
      - timm==1.0.32
      - tokenizers==0.23.3
      - torch==2.14.1
      - torchvision==0.29.1
      - tqdm==4.70.2
      - transformers==5.27.1
      - uvicorn==0.58.0
