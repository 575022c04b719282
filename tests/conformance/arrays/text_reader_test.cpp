#include <cmath>
#include <limits>
#include <random>

#include "array_files.hpp"

namespace samebits::conformance {
namespace {

using testing::ElementsAre;

const ReadOptions kFloats{.expected_dtype = DType::float32};
const ReadOptions kWords{.expected_dtype = DType::uint32};

template <typename T>
bool agrees(const std::string& text, std::int64_t index, T value) {
  return reader_of(text, {.expected_dtype = dtype_of<T>}).read(index, 1).agrees(0, &value);
}

TEST(TextReader, ReadsDecimalsOfEveryLengthAsTheCLibraryDoes) {
  std::mt19937_64 random(1);
  std::string text;
  std::vector<double> expected;
  for (int n = 0; n < 20'000; ++n) {
    std::string number = n % 2 == 0 ? "" : "-";
    for (int digit = 0, point = n % 11, length = 1 + n % 23; digit < length; ++digit) {
      number += digit == point ? "." : "";
      number += static_cast<char>('0' + random() % 10);
    }
    expected.push_back(std::strtod(number.c_str(), nullptr));
    text += (n == 0 ? "0.5" : number) + '\n';
  }
  expected.front() = 0.5;
  EXPECT_TRUE(elements_of<double>(reader_of(text, {.expected_dtype = DType::float64})) == expected);
}

TEST(TextReader, FindsAFlawFarDownALongTable) {
  const auto with_flaw = [](const std::string& row, const std::string& flaw) {
    std::string text;
    for (int line = 1; line <= 5000; ++line) {
      text += (line == 4000 ? flaw : row) + '\n';
    }
    return [text] { reader_of(text, kFloats); };
  };
  const auto names_line =
      testing::ThrowsMessage<std::invalid_argument>(testing::HasSubstr("line 4000"));
  EXPECT_THAT(with_flaw("0.5", ""), names_line);
  EXPECT_THAT(with_flaw("0.5,0.25", "0.5,"), names_line);
  EXPECT_THAT(with_flaw("0.5 0.25", " "), names_line);
}

TEST(TextReader, ReadsEachLayout) {
  for (const char* text : {
           "0.5\n-1.25\n1234.5\n0.0625",
           "Run 7, seed 42\n\nvalue\r0.5\r-1.25\r# next\r1234.5\t# large\r0.0625\r\r",
           "0.5\r\r\n-1.25\r\r\n1234.5\r\r\n0.0625\r\r\n",
           "0.5,-1.25\n\n1234.5,0.0625\n",
           "f32\n+.5\n-1.25\n1.2345E+03\n0x1p-4\n",
           "0,5\n-1,25\n1234,5\n0,0625\n",
           "0,5 -1,25\n1234,5 0,0625\n",
           "sep=;\nTitle;;\n;;\na;b;\n0,5;-1,25;\n1234,5;0,0625;\n",
           "\"0,5\",\"-1,25\"\n\"1234,5\",\"0,0625\"\n",
           "0.5,-1.25\n\"1234.5\",0.0625\n",
           "0.5, -1.25, 1234.5,\n0.0625\n",
           ",a,b\n,0.5,-1.25\n,1234.5,0.0625\n",
           "i,x\n1,0.5\n2,-1.25\n3,1234.5\n4,0.0625\n",
           "x,note,index\n0.5,ok,0\n-1.25,ok,1\n1234.5,ok,2\n0.0625,ok,3\n",
           "out[0] = 0.5\nout[1] = -1.25\nout[2] = 1234.5\nout[3] = 0.0625\n",
           "Run 7\ny[ 2]: 1234.5, y[ 3]: 0.0625\ny[ 0]: 0.5, y[ 1]: -1.25\n",
           "m[1][1]=0.0625;\nm[0][0]=0.5;\nm[1][0]=1234.5;\nm[0][1]=-1.25;\n",
           "m(0, 0) = 0.5\nm(0, 1) = -1.25\nm(1, 0) = 1234.5\nm(1, 1) = 0.0625\n",
           "Array([0.5, -1.25, 1234.5, 0.0625], dtype=float32, weak_type=True)",
           "[rank0]: tensor([0.5, -1.25, 1234.5, 0.0625])",
           "index,x\n0.0,0.5\n1.0,-1.25\n2.0,1234.5\n3.0,0.0625\n",
           "0.00e+00 5.00e-01\n1.00e+00 -1.25e+00\n2.00e+00 1.2345e+03\n3.00e+00 6.25e-02\n",
           "0,00;0,5\n1,00;-1,25\n2,00;1234,5\n3,00;0,0625\n",
           "3f000000\nbfa00000\n449a5000\n3d800000\n",
           "['0x3f000000', '0xBFA00000', '0x449a5000', '0x3d800000']",
           R"(>>> x
tensor([[ 5.0000e-01, -1.2500e+00],
        [ 1.2345e+03,  6.2500e-02]], device='cuda:0',
       grad_fn=<AddBackward0>)
>>> )",
           "Out[3]: array([0.5, -1.25, 1234.5, 0.0625], shape=(4,), dtype=float32)",
           "x = [0.5, -1.25]\n[1234.5, 0.0625]\n",
           "tensor(0.5)\ntensor(-1.25)\ntensor(1234.5)\ntensor(0.0625)\n",
       }) {
    SCOPED_TRACE(text);
    EXPECT_NO_THROW(EXPECT_THAT(elements_of<float>(reader_of(text, kFloats)),
                                ElementsAre(0.5F, -1.25F, 1234.5F, 0.0625F)));
  }
}

TEST(TextReader, ReadsWordsInEachSpelling) {
  for (const char* text : {"4294967295 1000", "-1\n1000\n", "0xFFFFFFFF,0x3e8",
                           "ffffffff\n000003e8", "[-1.0, 1000.]"}) {
    SCOPED_TRACE(text);
    EXPECT_NO_THROW(EXPECT_THAT(elements_of<std::uint32_t>(reader_of(text, kWords)),
                                ElementsAre(0xFFFFFFFF, 1000)));
  }
  EXPECT_THAT(elements_of<std::uint64_t>(reader_of("18446744073709551615\n")), ElementsAre(~0ULL));
}

TEST(TextReader, RefusesAFirstZeroThatIsTheOnlyOne) {
  std::string dice = "0\n";
  for (int i = 0; i < 100; ++i) {
    dice += std::to_string(1 + i * 5 % 6) + "\n";
  }
  expect_refused(dice, "line 1 may be data or pandas' column numbers");
  EXPECT_EQ(reader_of(dice + "0\n").count(), 102);
}

TEST(TextReader, FractionsAreNoIndex) {
  EXPECT_EQ(reader_of("0.5 0.25\n1.5 0.25\n2.5 0.25\n3.5 0.25\n", kFloats).count(), 8);
}

TEST(TextReader, TakesTheTypeThatAPrintOutNames) {
  const ArrayReader reader =
      reader_of("tensor([ 0.3340, -1.5000], device='cuda:0', dtype=torch.bfloat16)", kFloats);
  EXPECT_THAT(elements_of<BFloat16>(reader), ElementsAre(BFloat16{0x3EAB}, BFloat16{0xBFC0}));
  EXPECT_EQ(reader.precision(), std::nullopt);
}

TEST(TextReader, ComparesAtThePrecisionPrinted) {
  const std::string places = "[0.1234, 0.5   , 12.0312]";
  EXPECT_EQ(reader_of(places, kFloats).precision(), "4 decimal places");
  EXPECT_TRUE(agrees(places, 0, 0.12344F));
  EXPECT_FALSE(agrees(places, 0, 0.12346F));
  EXPECT_TRUE(agrees(places, 1, 0.49996F));
  EXPECT_FALSE(agrees(places, 1, 0.4999F));
  EXPECT_TRUE(agrees(places, 2, 12.03125F));

  EXPECT_TRUE(agrees("[0.00012, 3e-05]", 1, 3.4e-05));
  EXPECT_TRUE(agrees("0.012345679\n-1.234567891\n1.23457E-07\n", 0, 0.0123456786));

  const std::string digits = "123.457\n0.5\n1.23457e-05\n0.00123457\n";
  EXPECT_EQ(reader_of(digits, kFloats).precision(), "6 significant digits");
  EXPECT_TRUE(agrees(digits, 0, 123.4574));
  EXPECT_FALSE(agrees(digits, 1, 0.500001));
  EXPECT_FALSE(agrees(digits, 2, 1.23458e-05));
}

TEST(TextReader, RealAndImaginaryPartsHaveTheirOwnPrecision) {
  using Complex = std::complex<double>;
  const std::string text = "[0.02842224+1.24874890e+00j 0.54671301+2.28065299e-04j]";
  EXPECT_EQ(reader_of(text).precision(),
            "8 decimal places in real parts and 9 significant digits in imaginary parts");
  EXPECT_TRUE(agrees(text, 0, Complex(0.028422244, 1.248748904)));
  EXPECT_FALSE(agrees(text, 0, Complex(0.028422246, 1.2487489)));
  EXPECT_FALSE(agrees(text, 1, Complex(0.54671301, 2.280653e-04)));
  EXPECT_EQ(reader_of("[0.1234+0.5678j]").precision(), "4 decimal places");
}

TEST(TextReader, FixedPlacesStaySoWhenWrittenWithExponents) {
  const std::string fixed = "1.234567E+00\n2.44313E-01\n1.2E-05\n5.0E-01\n";
  EXPECT_EQ(reader_of(fixed, kFloats).precision(), "6 decimal places");
  EXPECT_TRUE(agrees(fixed, 1, 0.2443134));
  EXPECT_FALSE(agrees(fixed, 1, 0.2443136));
  EXPECT_TRUE(agrees(fixed, 2, 1.24e-05));

  const std::string digits = "1.234567E+00\n2.443130E-01\n1.200000E-05\n";
  EXPECT_FALSE(agrees(digits, 1, 0.2443134));
  EXPECT_FALSE(agrees(digits, 2, 1.24e-05));
}

TEST(TextReader, ShortExactNumbersLoosenNothing) {
  EXPECT_FALSE(agrees("[1.  , 0.5 , 0.25]", 0, std::nextafter(1.0F, 2.0F)));
  EXPECT_FALSE(agrees("0.5\n", 0, std::nextafter(0.5F, 1.0F)));
  EXPECT_FALSE(agrees("0.5\n0.123456789\n", 0, std::nextafter(0.5F, 1.0F)));
  EXPECT_FALSE(agrees("0.0\n1.2345678e-05\n", 0, 1e-20F));
  EXPECT_TRUE(agrees("0.5000\n", 0, 0.50004F));
  // By way of a double, this one rounds to its neighbour.
  EXPECT_THAT(elements_of<float>(reader_of("7.038531e-26\n", kFloats)), ElementsAre(7.038531e-26F));
}

TEST(TextReader, KeepsSignedZerosInfinitiesAndNans) {
  const std::string text = "[-0.0000, 0.0000, -Infinity, NaN]";
  constexpr float kInfinity = std::numeric_limits<float>::infinity();
  EXPECT_TRUE(agrees(text, 0, -1e-5F));
  EXPECT_FALSE(agrees(text, 0, 0.0F));
  EXPECT_FALSE(agrees(text, 1, -0.0F));
  EXPECT_TRUE(agrees(text, 2, -kInfinity));
  EXPECT_FALSE(agrees(text, 2, kInfinity));
  EXPECT_TRUE(agrees(text, 3, -std::nanf("7")));
  EXPECT_FALSE(agrees(text, 3, kInfinity));
  EXPECT_TRUE(agrees("tensor([1.-0.j])", 0, std::complex<float>(1, -0.0F)));
  EXPECT_FALSE(agrees("tensor([1.-0.j])", 0, std::complex<float>(1, 0)));
}

TEST(TextReader, RefusesWhatCanBeReadInTwoWays) {
  expect_refused("1,234\n5,678\n", "line 1: the comma in '1,234'", kFloats);
  expect_refused("1,234;5,678\n", "line 1: the comma in '1,234'", kFloats);
  expect_refused("12345678\n40000000\n", "'12345678' may be hex or decimal", kWords);
  expect_refused("1065353217\n", "write bits in hex", kFloats);
  expect_refused("0\n0.25\n", "header=False", kFloats);
  expect_refused("3f800000\n", "give --dtype");
}

TEST(TextReader, AnExpectedCountSettlesDoubts) {
  EXPECT_THAT(elements_of<std::int64_t>(reader_of("1,234\n5,678\n", {.expected_count = 4})),
              ElementsAre(1, 234, 5, 678));
  EXPECT_THAT(elements_of<double>(reader_of("0\n0.25\n", {.expected_count = 2})),
              ElementsAre(0, 0.25));
  EXPECT_THAT(elements_of<double>(reader_of("0\n0.25\n", {.expected_count = 1})),
              ElementsAre(0.25));
}

TEST(TextReader, NoEmptyCellVanishes) {
  // As pandas writes rows, columns and single values that are NaN.
  for (const auto& [text, line] : std::initializer_list<std::pair<const char*, int>>{
           {"0.66061336,-1.5427135\n,\n", 2},
           {",\n0.66061336,-1.5427135\n", 1},
           {"a,b\n,\n0.5,0.25\n", 2},
           {"0.5,\n0.25,\n", 1},
           {",0.5\n,0.25\n", 1},
           {"a,b\n0.5,\n0.25,\n", 2},
           {"0,1\n0.5,\n0.25,\n", 2},
           {",0,1\n0,0.5,\n1,0.25,\n", 2},
           {",0,1\n0,,\n1,0.5,0.25\n", 2},
           {",0\n0,0.5\n1,0.25\n2,\n", 4},
           {"0.5,0.25\n0.75,\n", 2},
           {"0.5\t0.25\n\t\n", 2},
           {"0,5;0,25\n;\n", 2},
           {"0.5 0.25\n \n", 2},
           {"0.5 0.25\n0.75 \n", 2},
           {" x y\n0 0.5 \n1 0.25 \n", 2},
           {"x y z\n0.5 0.25 \n0.75 0.5 \n", 2},
           {"\"0.5\",\"0.25\"\n\"\",\"\"\n", 2},
           {"real,imag\n0.5,0.25\n0.75,\n", 3},
           {"\"\"\n0.5\n0.25\n", 1},
           {"0.5\n0.25\n\"\"\n", 3},
       }) {
    expect_refused(text, "line " + std::to_string(line) + " has an empty cell", kFloats);
  }
  expect_refused("0.5,0.25\n,\n", "line 2 has an empty cell", {.expected_count = 2});
  expect_refused("a,b\n0.5,0.25\n0.75,\n", "line 3 has an empty cell", {.column = "b"});
  expect_refused("x,y,z\n0.5,0.25,None\n0.75,0.5,None\n", "line 2: 'None'");
  expect_refused("0.5\n\n0.25\n", "line 2 is blank");
  expect_refused("0.5\r\r0.25\r", "line 2 is blank");
  expect_refused("0.5\n0.25\n\n\n\n\n", "line 3 is blank");
  expect_refused("\n\n\n\n0.5\n0.25\n", "line 4 is blank");
  expect_refused("[0.5,, 0.25]", "line 1 has an empty item");
  expect_refused(R"(["0.5", ""])", "line 1 has an empty item");
  expect_refused(",x\n0,0.5\n2,0.25\n", "line 3: the index does not count on");
  expect_refused("0 0.5\n1 0.25\n3 0.75\n", "line 3: the index does not count on");
  // With every element accounted for, what is empty is only padding.
  for (const char* text : {"0.5,\n0.25,\n", "0.5\n\n0.25\n"}) {
    EXPECT_THAT(elements_of<double>(reader_of(text, {.expected_count = 2})),
                ElementsAre(0.5, 0.25));
  }
}

TEST(TextReader, ALineThatHoldsDataIsNoTitle) {
  const std::string column = "\n0.25\n0.75\n0.123456789\n0.987654321\n";
  for (const std::string first : {"about 0.42641", "O.4264", "42x641", "0.5x", "m = 0.426414",
                                  "m = 0", "v=nan", "x:-inf", "None", "NA", "#N/A", "--"}) {
    expect_refused(first + column, "line 1: '" + first + "' may hold values");
  }
  expect_refused("i=0 v=nan\ni=1 v=nan\n0\n", "line 1: 'i=0 v=nan' may hold values");
  expect_refused("thread 0 lost\nthread 1 lost\n0.5\n", "line 2: 'thread 1 lost' may hold");
  expect_refused("m =  0.660613  -1.54271\n0.12 0.5\n", "line 1: 'm =");
  expect_refused("m = 1 0 1\n0 0 1\n1 1 0\n", "line 1: 'm =");
  expect_refused("m = 1713891541\n4175744164\n83534633\n", "line 1: 'm =");
  expect_refused("first: 0.660613\n[0.25, 0.123456]", "line 1: 'first");
  expect_refused(R"({"first": NaN, "rest": [0.25]})", "may hold values");
  expect_refused("tensor([0.25]) v=nan", "line 1: 'v' is not a number");
  expect_refused("2\n0.25\n0.75\n", "line 1 may be data or the count");
  for (const std::string title :
       {"h100", "rtx4090", "Triton 3.6", "Triton 3.6.0", "p = 0.25", "seed = 42", "2026-01-05",
        "25.12.2026", "2026-12", "n4096", "GPU 0", "value\n-----", "2026-12-25 20:11:00.123456"}) {
    EXPECT_EQ(reader_of(title + column).count(), 4) << title;
  }
  EXPECT_EQ(reader_of("seed 42\n1713891541\n4175744164\n").count(), 2);
  EXPECT_EQ(reader_of("took 0.001234 s" + column, {.expected_count = 4}).count(), 4);
}

TEST(TextReader, SaysHowManyLinesItSkipped) {
  EXPECT_EQ(reader_of("Run 7\n\nvalue\n0.5\n# half\n0.25\n").description(),
            "float64 (2) from text, 4 lines skipped");
  EXPECT_EQ(reader_of(">>> x\n[[1],\n\n [2]]\n").description(),
            "int64 (2, 1) from a print-out, 1 line skipped");
  EXPECT_EQ(reader_of("m[0][1] = 1\nm[0][0] = 2\n").description(),
            "int64 (1, 2) from indexed lines, 0 lines skipped");
}

TEST(TextReader, EachIndexMustComeOnce) {
  expect_refused("x[0] = 1\nx[2] = 1\n", "no line gives element [1]");
  expect_refused("x[0] = 1\nx[4000000000000] = 1\n", "no line gives element [1]");
  expect_refused("x[0,0] = 1\nx[0,1] = 1\nx[1,0] = 1\n", "no line gives element [1, 1]");
  expect_refused("x[0] = 1\nx[1] = 1\nx[0] = 1\n", "line 3 gives element [0] again");
  expect_refused("x[0] = 1\ny[1] = 1\n", "line 2: 'y[1] = 1' is not an element");
  expect_refused("x[0] = 1\n2\n", "line 2: '2' is not an element");
  expect_refused("x[0] = 1\nx[1] =\n", "line 2 has an empty cell");
  expect_refused("x[0] = None\nx[1] = 1\n", "the indices start at [1]");
  EXPECT_THAT(reader_of("x[7] = 1\nx[8] = 1\n", {.expected_count = 2}).description(),
              testing::HasSubstr("that start at [7]"));
}

TEST(TextReader, NamesWhatItDoesNotGuessAt) {
  expect_refused("0.5\n\u22121.25\n", "line 2: '???1.25' has a typographic sign");
  expect_refused("\u22121.25\n0.5\n", "line 1: '???1.25' has a typographic sign");
  expect_refused("[\u22121.25, 0.5]", "typographic sign");
  expect_refused("０．４２\n0.5\n", "full-width digit");
  expect_refused("```\n0.5\n```\n", "line 1 is a Markdown code fence");
  for (const char* text : {"0.5\n1,234.5\n", "0.5,\"1,234.5\"\n", "0,5;1.234,5\n", "0,5;1.234\n",
                           "0,5;1 234,5\n", "7\n1'234\n", "7;4.294.967.295\n"}) {
    expect_refused(text, "has thousands marks");
  }
  expect_refused("3,217,372,416\n4,130,286,196\n", "thousands", kWords);
}

TEST(TextReader, RefusesDumpsByName) {
  for (const char* text : {
           "0000000 055274 037327 151571 137201\n0000010\n",
           "0000000 0.42061412 -0.25356653\n*\n0000020 2.0282426 -0.9240002\n",
           "$ hexdump x\n0000000 5abc 3ed7 d379 be81\n0000008\n",
           "00000000  bc 5a d7 3e  |.Z.>|\n00000004\n",
           "00000000: bc5a d73e 79d3 81be  .Z.>y...\n",
       }) {
    expect_refused(text, "as od, hexdump and xxd print", kFloats);
  }
  expect_refused(" 055274 037327 151571 137201\n", "octal", kFloats);
  expect_refused(" bc 5a d7 3e\n 79 d3 81 be\n", "hex words have 2 digits", kFloats);
  expect_refused("  0xbc, 0x5a, 0xd7, 0x3e\n", "hex words have 2 digits", kWords);
  expect_refused("bc5ad73e79d381bebace0140\n", "xxd -r -p", kFloats);
  EXPECT_EQ(reader_of("00000000 3f800000\n00000000 bf800000\n", kFloats).count(), 4);
}

TEST(TextReader, WordsHaveTheLeastWidthThatHoldsThem) {
  const ReadOptions words{.expects_words = true};
  EXPECT_EQ(reader_of("4294967295\n7\n", words).dtype(), DType::uint32);
  EXPECT_EQ(reader_of("4.294967295000e+09\n7.0e+00\n", words).dtype(), DType::uint32);
  EXPECT_EQ(reader_of("-2147483648\n7\n", words).dtype(), DType::int32);
  EXPECT_EQ(reader_of("4294967296\n7\n", words).dtype(), DType::int64);
  EXPECT_EQ(reader_of("4294967295\n-7\n", words).dtype(), DType::int64);
  expect_refused("65535\n7\n", "give --dtype", words);
}

TEST(TextReader, CountsLinesAcrossBlocks) {
  // The line ends fall on each side of 65,536 bytes, and astride it.
  for (std::size_t padding = 65529; padding < 65536; ++padding) {
    expect_refused(std::string("0.5").append(padding, ' ').append("\r\n#\r\n0.5\roops\n"),
                   "line 4: 'oops'");
  }
}

// A long text is converted in the notation of its first MiB, until a later line changes that.
TEST(TextReader, LetsTheEndOfALongTextChangeItsStart) {
  constexpr int kLines = 200'000;
  const auto lines = [](const char* line) {
    std::string text;
    for (int n = 0; n < kLines; ++n) {
      text += line;
    }
    return text;
  };
  const std::string rounded = lines("0.123456\n");
  const float near = 0.1234562F;
  EXPECT_TRUE(agrees(rounded, 0, near));
  EXPECT_TRUE(agrees(rounded, kLines - 1, near));
  EXPECT_FALSE(agrees(rounded + "0.123456791\n", 0, near));
  EXPECT_TRUE(std::isnan(elements_of<float>(reader_of(rounded + "nan\n", kFloats)).back()));
  expect_refused(rounded + "1e39\n", "line 200001: '1e39'", kFloats);

  const std::string digits = lines("10000000\n");
  EXPECT_EQ(elements_of<std::uint32_t>(reader_of(digits + "7\n", kWords)).front(), 10'000'000);
  EXPECT_EQ(elements_of<std::uint32_t>(reader_of(digits + "1000000a\n", kWords)).front(),
            0x10000000);
}

TEST(TextReader, NamesTheLineOfAFault) {
  expect_refused("0.5\r\n# next\r\noops\r\n0.25\r\n", "line 3: 'oops' is not a number");
  expect_refused("0.5x\n0.25\n0.75\n", "line 1: '0.5x'");
  expect_refused("0.5\n(0.25)\n", "line 2: '(0.25)'");
  expect_refused("index,x\n0,lost\n1,0.5\n2,0.25\n", "line 2: 'lost'");
  expect_refused("index,x\n0,0.5\n1,0.25\nTotal,0.75\n", "line 4: 'Total'");
  expect_refused("index,x\n0,\n1,0.5\n2,0.25\n", "line 2 has an empty cell");
  expect_refused("0.5\n#NUM!\n0.25\n", "line 2: '#NUM!'");
  expect_refused("0.5,0.5,0.5\n0.5,,0.5\n0.5,0.5,0.5\n", "line 2 has an empty cell");
  expect_refused("x\n0.5\n\"\"\n0.25\n", "na_rep");
  expect_refused("0.5,0.5\n0.5,0.5\n0.5", "line 3 has 1 cells");
  expect_refused("0.11\n0.22\n0.33\n0.44\n0.55\n0.66\n0.77\n0.88\n0.9", "line 9 stops inside");
  expect_refused("tensor([0.5, 0.25,\n 0.75", "line 2 with a bracket open");
  expect_refused("[[1, 2],\n [3]]", "line 2: the lists differ");
  expect_refused("tensor([0.1, 0.2,  ..., 0.9])", "profile='full'");
  expect_refused("0 0.5 ... 0.25\n\n[1 rows x 99 columns]\n", "line 1: '...' stands for");
  expect_refused("array([1, 2], shape=(2000,))", "the shape that the print-out states");
  expect_refused("7\n4294967296\n", "line 2: '4294967296' is not a value of uint32", kWords);
  expect_refused("7\n-1\n", "'-1' is not a value of uint8", {.expected_dtype = DType::uint8});
  expect_refused("7\n128\n", "'128' is not a value of int8", {.expected_dtype = DType::int8});
  expect_refused("4.29497E+09\n", "lost digits", kWords);
  expect_refused("value\n# none\n", "no numbers");
  expect_refused("tensor([])", "empty");
}

}  // namespace
}  // namespace samebits::conformance
