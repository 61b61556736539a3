"""For Spack. In a repository of your own, this is packages/hpctrace/package.py; then `spack dev-build hpctrace`."""

from spack.package import CMakePackage, depends_on, variant, version


class Hpctrace(CMakePackage):
    """A tracer for MPI + OpenMP programs, which names the function to fix."""

    has_code = False

    version("0.1.0")

    variant("cuda", default=False, description="Record the work of CUDA devices; it has never run on one")
    variant("otf2", default=True, description="Export OTF2")

    depends_on("c", type="build")
    depends_on("cxx", type="build")
    depends_on("cmake@3.25:", type="build")
    depends_on("pkgconfig", type="build")
    depends_on("cli11")
    depends_on("cpp-httplib")
    depends_on("elfutils")
    depends_on("fmt@9:")
    depends_on("llvm@14: +clang")
    depends_on("mpi")
    depends_on("nlohmann-json")
    depends_on("xxhash")
    depends_on("zstd")
    depends_on("cuda@12:", when="+cuda")
    depends_on("otf2@3:", when="+otf2")

    def cmake_args(self) -> list[str]:
        return [
            self.define("HPCTRACE_MPI_COMPILERS", self.spec["mpi"].mpicc),
            self.define_from_variant("HPCTRACE_CUDA", "cuda"),
            self.define_from_variant("HPCTRACE_OTF2", "otf2"),
        ]
