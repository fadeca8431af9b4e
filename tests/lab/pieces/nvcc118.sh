# shellcheck shell=bash
# The nvcc of CUDA 11.8, alone. Neither conda-forge nor a wheel has it, so it comes from Debian 12's non-free.

mkdir -p "$PIECE/bin" "$PIECE/apt/lists/partial"
cd "$PIECE/apt" || exit
# shellcheck disable=SC2016  # apt fills in $(REPO_URI).
archive=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' | grep -m 1 '/debian/$')
echo "deb $archive bookworm non-free" >sources.list
options=(-qq "-oDir::Etc::SourceList=$PWD/sources.list" -oDir::Etc::SourceParts=/dev/null "-oDir::State::Lists=$PWD/lists"
  "-oDir::Cache=$PWD")
apt-get "${options[@]}" update
apt-get "${options[@]}" download nvidia-cuda-toolkit
dpkg --extract nvidia-cuda-toolkit_11.8*.deb .
mv usr/lib/nvidia-cuda-toolkit/bin/nvcc ../bin
cd .. && rm -r apt
