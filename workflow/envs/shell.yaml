# Jobs run under the Python that runs Snakemake, whose packages requirements.lock pins. With
# --software-deployment-method conda, this adds the one other program that a rule calls: touch.
channels: [conda-forge, nodefaults]
dependencies: [coreutils]
