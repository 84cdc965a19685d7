"""Runs auron's recipes in each of their languages, in the tests' one Spark session."""

import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from pyspark.sql import DataFrame

LANGUAGES = ["sql", "pyspark", "scala"]

# Tiny tables are quicker without code generation, and only a recipe's own hint may broadcast.
QUICK = {
    "spark.sql.adaptive.enabled": "false",
    "spark.sql.autoBroadcastJoinThreshold": "-1",
    "spark.sql.codegen.wholeStage": "false",
    "spark.sql.codegen.factoryMode": "NO_CODEGEN",
    "spark.sql.parquet.datetimeRebaseModeInRead": "CORRECTED",
    "spark.sql.session.timeZone": "Asia/Kathmandu",
    "spark.sql.files.minPartitionNum": "1",
    "spark.sql.shuffle.partitions": "2",
}


def rows(frame):
    """Returns a DataFrame's rows as a multiset of JSON, which tells NULL, NaN and -0.0 apart."""
    numbered = frame.toDF(*(f"c{i}" for i in range(len(frame.columns))))
    return Counter(row[0] for row in numbered.selectExpr("to_json(struct(*))").collect())


def plan(frame):
    return frame._jdf.queryExecution().executedPlan().toString()


@dataclass
class Recipe:
    """What one command line gives in each language."""

    spark: object
    code: dict
    package: str
    loader: object = None

    def frame(self, language, **tables):
        """Applies the recipe to some DataFrames, each named as the SQL names it."""
        if language == "sql":
            for name, table in tables.items():
                table.createOrReplaceTempView(name)
            return self.spark.sql(self.code["sql"])
        if language == "pyspark":
            return self.python()["apply"](*tables.values())
        result = self.scala(self.object, "apply", *(t._jdf for t in tables.values()))
        return DataFrame(result, self.spark)

    def python(self, name="recipe"):
        module = {"__name__": name}
        exec(self.code["pyspark"], module)
        return module

    @property
    def object(self):
        return re.search(r"^object (\w+)", self.code["scala"], re.MULTILINE)[1]

    def scala(self, name, method, *args):
        methods = self.loader.loadClass(f"{self.package}.{name}").getMethods()
        found = next(m for m in methods if m.getName() == method)
        return found.invoke(None, java_array(self.spark, "Object", args))


def java_array(spark, kind, items):
    array = spark._sc._gateway.new_array(getattr(spark._jvm, kind), len(items))
    for i, item in enumerate(items):
        array[i] = item
    return array


def build(spark, auron, folder: Path, commands, scala_extra=lambda recipe: ""):
    """Returns the Recipe of each command line. Spark's own Scala compiler gets them all at once."""
    recipes, sources = {}, []
    for name, args in commands.items():
        code = {language: auron(*args, "--format", language) for language in LANGUAGES}
        recipe = recipes[name] = Recipe(spark, code, f"{folder.name}_{len(recipes)}")
        sources.append(folder / f"{recipe.package}.scala")
        sources[-1].write_text(f"package {recipe.package}\n{code['scala']}{scala_extra(recipe)}")
    jar, jvm = folder / f"{folder.name}.jar", spark._jvm
    args = ["-usejavacp", "-nowarn", "-encoding", "UTF-8", "-d", *map(str, [jar, *sources])]
    assert jvm.scala.tools.nsc.Main.process(java_array(spark, "String", args)), "scalac failed"
    spark._jsc.addJar(str(jar))
    urls = java_array(spark, "java.net.URL", [jvm.java.io.File(str(jar)).toURI().toURL()])
    loader = jvm.java.net.URLClassLoader(urls)
    for recipe in recipes.values():
        recipe.loader = loader
    return recipes
